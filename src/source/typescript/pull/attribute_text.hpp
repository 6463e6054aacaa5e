#pragma once

#include <string>
#include <string_view>

#include "schema/dialect.hpp"
#include "schema/schema.hpp"

namespace varve {

/// `text` as a TypeScript string.
std::string script_string(std::string_view text);

/// The attribute that gives a column this name, as a person would spell it. Empty when none can.
std::string attribute_key(const std::string& column);

/// Whether the default is the current time in UTC, as `useTimestamps` has it.
bool defaults_to_utc_now(Dialect dialect, const Column& column);

/// The `{ ... }` that comes nearest to a column, on one line or indented as an attribute's value.
std::string attribute_text(Dialect dialect, const Table& table, const Column& column, bool unique);

}  // namespace varve
