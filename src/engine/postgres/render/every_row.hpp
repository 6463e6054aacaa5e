#pragma once

// Statements that must reach every row, although policies, triggers and rules can hide or swallow some.

#include <string>

#include "engine/common/script.hpp"
#include "schema/change.hpp"

namespace varve::postgres {

/// A DO statement. Both arguments are whole lines.
std::string do_block(const std::string& declarations, const std::string& body);

/// Gives the rows that hold NULL the value of the change's backfill, or fails.
void backfill(Script& script, const Schema& schema, const AlterColumn& change);

/// Makes a new identity go on after the highest value that the column holds.
void count_on_from_highest(Script& script, const Schema& schema, const AlterColumn& change);

/// A published table takes no UPDATE without its primary key, so the key goes only after the last backfill.
Changes with_backfills_before_dropped_keys(const Changes& changes);

/// A block of PL/pgSQL, as a string.
std::string quoted_block(const std::string& declarations, const std::string& body);

Statement fill(const Schema& schema, const FillColumn& change);

}  // namespace varve::postgres
