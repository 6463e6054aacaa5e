#pragma once

// Engines store a trigger, and SQLite a view too, without looking at the names in it. A probe makes them
// look.

#include <string>
#include <vector>

#include "schema/dialect.hpp"
#include "schema/schema.hpp"

namespace varve {

/// Statements that change nothing, and fail if the object names a column that is not there. They may fail
/// for other reasons too, since they are torn from their context.
std::vector<std::string> probes_for(Dialect dialect, const Object& object, const Schema& schema);

/// Whether a word in double quotes, which names nothing in the SQL, stands where its author may mean a
/// string.
bool may_be_meant_as_string(Dialect dialect, std::string_view sql, std::string_view word);

}  // namespace varve
