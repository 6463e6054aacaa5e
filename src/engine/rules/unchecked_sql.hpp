#pragma once

// Where an engine keeps no record of what an object uses, its text is searched for a possible use.

#include <string>

#include "schema/dialect.hpp"
#include "schema/schema.hpp"

namespace varve {

/// The SQL of an object that the engine keeps as mere text. A trigger's includes that of its function.
std::string unchecked_sql(Dialect dialect, const Schema& schema, const Object& object);

/// Whether the engine rewrites that SQL when a table or a column is renamed.
bool follows_renames(Dialect dialect, const Object& object);

/// Whether that SQL may use the table, other than by being attached to it.
bool may_use(Dialect dialect, const Schema& schema, const Object& object, const std::string& table);

/// Whether that SQL may use the column.
bool may_use(Dialect dialect, const Schema& schema, const Object& object, const std::string& table,
             const std::string& column);

}  // namespace varve
