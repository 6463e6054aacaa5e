#pragma once

// Which objects cannot stay while the tables and the other objects change.

#include <vector>

#include "schema/change.hpp"
#include "schema/dialect.hpp"

namespace varve {

/// Whether two versions of an object differ, once their wording is aligned.
bool is_changed(const Object& before, const Object& after);

/// The objects of `real` that must be dropped before `changes` are made, with all that depends on them, in
/// order of creation. Those that `target` has are made again afterwards.
std::vector<Object> obstacles(Dialect dialect, const Schema& real, const Schema& target,
                              const Changes& changes);

/// The routines whose results may change while they stay in place.
std::vector<Object> redefined_routines(const Schema& real, const Schema& target);

}  // namespace varve
