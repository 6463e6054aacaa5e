#pragma once

#include <string_view>

#include "schema/schema.hpp"

namespace varve::sqlite {

/// Reads a CREATE TABLE statement that SQLite has accepted. It never throws.
Table parse_table(std::string_view statement);

/// Reads a CREATE INDEX statement into the table that it is on.
void add_parsed_index(Table& table, std::string_view statement);

}  // namespace varve::sqlite
