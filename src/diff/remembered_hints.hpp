#pragma once

#include "schema/change.hpp"
#include "schema/hints.hpp"

namespace varve {

/// Adds the renames, backfills and value mappings that `made` has on the way to `wanted`, and that `before`
/// still lacks. They were given when `made` was generated: for another dialect, or for files that are being
/// amended.
void remember_hints(const Changes& made, const Schema& before, const Schema& wanted, Hints& hints);

}  // namespace varve
