#pragma once

// Serial and identity columns. A counter keeps its position through every change.

#include <string>

#include "engine/common/ddl.hpp"
#include "engine/common/script.hpp"

namespace varve::postgres {

/// SQL that gives the name of the column's sequence. `table` is SQL.
std::string sequence_of(const std::string& table, const Column& column);
/// The ALTER of a sequence, made to move it to its new start only if it has never been used or set.
/// `sequence` is SQL that gives its name.
std::string restarting_if_unused(const std::string& sequence, const std::string& alter);

// A column's other changes go between these two.
void stop_counting(Script& script, const Schema& schema, const AlterColumn& change);
void start_counting(Script& script, const Schema& schema, const AlterColumn& change);

/// Renames a new serial column's sequence, unless the engine's choice is the wanted one.
void name_sequence(Script& script, const Ddl& ddl, const std::string& table, const Column& column);

}  // namespace varve::postgres
