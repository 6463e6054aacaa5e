#pragma once

#include "schema/declaration.hpp"
#include "schema/dialect.hpp"

namespace varve {

/// Throws if a key, an index or a check of `target` needs a column or a table that it lacks. The engine would
/// drop such a part along with its column, or leave it dangling.
void require_nothing_dangling(Dialect dialect, const Schema& real, const Schema& target,
                              const Declaration& declared);

}  // namespace varve
