#pragma once

// The parts of a definition that every engine spells alike, read into schema values.

#include <string>
#include <string_view>
#include <vector>

#include "schema/schema.hpp"
#include "sql/cursor.hpp"

namespace varve {

/// Adds a clause to the SQL of an `extra`.
void add_clause(std::string& clauses, std::string_view clause);

/// Takes a list of names in parentheses.
std::vector<std::string> read_names(Cursor& sql);

/// Takes an expression in parentheses, and gives it without them.
std::string read_expression(Cursor& sql);

/// Takes the parts of an index, in parentheses.
std::vector<IndexPart> read_index_parts(Cursor& sql);

/// Takes what follows REFERENCES. The key's name and own columns are left empty.
ForeignKey read_reference(Cursor& sql);

/// Takes what follows FOREIGN KEY.
ForeignKey read_foreign_key(Cursor& sql);

/// Reads a whole CREATE INDEX statement of SQLite or PostgreSQL.
Index parse_index(Dialect dialect, std::string_view statement);

}  // namespace varve
