#pragma once

#include <string_view>

#include "schema/schema.hpp"

namespace varve::sqlite {

/// Reads a CREATE TABLE statement that SQLite has accepted. It never throws.
Table parse_table(std::string_view statement);

/// Reads a CREATE INDEX statement into the table that it is on.
void add_parsed_index(Table& table, std::string_view statement);

/// SQLite takes a double-quoted word that names no column for a string. This gives each such string in a
/// table's definition single quotes, so that it means the same wherever it is written again.
void requote_strings(Table& table);

}  // namespace varve::sqlite
