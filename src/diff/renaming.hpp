#pragma once

#include <functional>
#include <vector>

#include "schema/change.hpp"
#include "schema/desired.hpp"
#include "schema/dialect.hpp"
#include "schema/hints.hpp"

namespace varve {

/// The hints of `declared` that rename something of `real`, with its names as `real` has them.
Hints renames_due(Dialect dialect, const Desired& declared, const Schema& real);

/// The files that make the next of the renames that `hints` call for, and no other change to the tables. None
/// when all are made. Where the engine leaves views and triggers with the old names, those that `is_declared`
/// are looked after.
std::vector<Changes> next_renames(Dialect dialect, const Schema& real, Hints hints,
                                  const std::function<bool(const Object&)>& is_declared);

}  // namespace varve
