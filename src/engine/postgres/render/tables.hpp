#pragma once

// The statements for a table as a whole.

#include "engine/common/ddl.hpp"
#include "engine/common/script.hpp"

namespace varve::postgres {

/// With its indexes and constraints, and as a partition or an heir if it is one. Its enum types must exist.
void create_table(Script& script, const Table& table);
/// `ddl` is for the schema that the table is in so far.
void rename_table(Script& script, const Ddl& ddl, const RenameTable& change);
void alter_table(Script& script, const Table& table, const AlterTable& change);

/// Copies the rows aside. Returns the statement that gives the privileges back.
std::string hold_rows(Script& script, const Table& table, const CarryRows& change);
void put_rows_back(Script& script, const Table& table, const CarryRows& change);

}  // namespace varve::postgres
