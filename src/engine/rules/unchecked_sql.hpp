#pragma once

// Where an engine keeps no record of what an object uses, its text is searched for a possible use.

#include <string>
#include <vector>

#include "schema/dialect.hpp"
#include "schema/schema.hpp"

namespace varve {

/// Whether the engine rewrites the object's text when a table or a column is renamed.
bool follows_renames(Dialect dialect, const Object& object);

/// The same for all of a table's triggers that fire at one moment.
std::string firing_event(Dialect dialect, const Object& trigger);

/// Those that fire after the schema's own version of the trigger, at the same moment, in their order.
std::vector<const Object*> triggers_after(Dialect dialect, const Schema& schema, const Object& trigger);

/// Whether that text may use the table, other than by being attached to it.
bool may_use(Dialect dialect, const Object& object, const std::string& table);

/// Whether that text may use the column.
bool may_use(Dialect dialect, const Object& object, const std::string& table, const std::string& column);

/// Whether that text may match the table's columns with other values by their position.
/// `is_its_trigger` says that a trigger of the table calls the object.
bool may_rely_on_column_order(Dialect dialect, const Object& object, const std::string& table,
                              bool is_its_trigger);

}  // namespace varve
