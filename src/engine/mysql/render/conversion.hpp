#pragma once

// What the engines make of a column's values when its type changes. Even in strict mode they round, trim
// and guess without a word.

#include <optional>
#include <string>

#include "schema/change.hpp"

namespace varve::mysql {

/// The string type to pass through, where a direct conversion would not go by what the values show: an enum
/// or a set would give its positions, and a float would gain digits.
std::optional<ColumnType> passing_text(const AlterColumn& change);

/// The backfill, ready to be assigned: an enum gives and takes its labels, never their positions.
std::string backfill_value(const Table& table, const AlterColumn& change);

/// The value, ready to be assigned to the new type.
std::string converted(const AlterColumn& change, const std::string& value);

/// Whether values of the type compare under a collation.
bool compares_as_text(const ColumnType& type);

/// Whether the new type stores each value as the old one did.
bool needs_no_rewrite(const Table& table, const AlterColumn& change);

/// The value's text as bytes, which compare exactly under any collation.
std::string exact_text(const std::string& value);

/// Whether the type is shown in the session's time zone.
bool is_timestamp(const ColumnType& type);

}  // namespace varve::mysql
