#pragma once

// Questions about SQL expressions, answered from their tokens.

#include <string>
#include <string_view>

#include "schema/dialect.hpp"
#include "schema/schema.hpp"

namespace varve {

/// Whether the SQL uses this name, other than for a function that it calls.
bool mentions(Dialect dialect, std::string_view sql, std::string_view name);

/// The same for a table, whose name may come before a parenthesis.
bool mentions_table(Dialect dialect, std::string_view sql, std::string_view name);

/// Whether the index has the column as a part, in an expression or in its predicate.
bool reads(Dialect dialect, const Index& index, std::string_view column);

/// The table's column, if the expression is just its name.
const Column* column_named_by(Dialect dialect, std::string_view sql, const Table& table);

/// Whether the expression reads the clock or draws a random value.
bool is_volatile(Dialect dialect, std::string_view sql);

/// The expression with a column's new name.
std::string with_renamed(Dialect dialect, std::string_view sql, std::string_view from, std::string_view to);

/// The same for the type that follows `::`.
std::string with_type_renamed(Dialect dialect, std::string_view sql, std::string_view from,
                              std::string_view to);

/// The expression without the comments around it, so that more SQL can follow on its line.
std::string bare(Dialect dialect, std::string_view sql);

/// The comments between the tokens, without the white space around them.
std::string comments_in(Dialect dialect, std::string_view sql);

/// The text of the strings, a line each. A PostgreSQL function has its body in one.
std::string strings_in(Dialect dialect, std::string_view sql);

/// Equal but for white space, comments, enclosing parentheses, and the case and quoting of names.
bool same_expression(Dialect dialect, std::string_view a, std::string_view b);

}  // namespace varve
