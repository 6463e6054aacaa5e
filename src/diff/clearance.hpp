#pragma once

// Before an object can be dropped, or a column made again, the tables must let go of it.

#include <vector>

#include "schema/dialect.hpp"
#include "schema/schema.hpp"

namespace varve {

/// Whether the SQL may call, name or draw from the object.
bool refers_to(Dialect dialect, std::string_view sql, const Object& object);

/// The tables of `real` without what stands in the way of `target`. Members that use one of the `dropped`
/// objects are gone, and columns of such a type hold text. So are the indexes and generated columns whose
/// values came from a `redefined` routine, and whatever has a name that another table wants.
Schema cleared(Dialect dialect, const Schema& real, const Schema& target, const std::vector<Object>& dropped,
               const std::vector<Object>& redefined);

/// A partition or an heir, as the engine leaves it once its ancestors are cleared.
Table with_ancestors_cleared(Table table, const Schema& real, const Schema& cleared);

}  // namespace varve
