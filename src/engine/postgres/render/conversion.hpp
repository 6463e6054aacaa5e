#pragma once

// How a column's values become those of another type, whatever the session's settings are.

#include <string>

#include "schema/change.hpp"

namespace varve::postgres {

/// The value, ready to be assigned to the new type.
std::string converted(const AlterColumn& change, const std::string& value);

/// Whether the new type stores each value as the old one did.
bool needs_no_rewrite(const AlterColumn& change);

/// The expression after USING that converts the column. Empty where an assignment is enough.
std::string conversion(const AlterColumn& change);

/// The backfill, ready to be assigned: a copy of a time converts as UTC, whatever the session's zone.
std::string backfill_value(const Table& table, const AlterColumn& change);

}  // namespace varve::postgres
