#pragma once

#include <string>
#include <vector>

#include "schema/change.hpp"
#include "schema/dialect.hpp"

namespace varve {

/// Puts the result of `changes_between` in an order that the strictest engine accepts, cut into files:
/// one per table, unless keys form a cycle or the engine needs a commit in between. Parents come before
/// children, and otherwise tables come as in `order`. `schema` is how things stand before.
std::vector<Changes> schedule(Dialect dialect, Changes changes, const Schema& schema,
                              const std::vector<std::string>& order, bool online);

}  // namespace varve
