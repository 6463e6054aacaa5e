#pragma once

// The way from one whole schema to another: tables and objects together, each step after what it needs.
// The engine does some things by itself, so the way is found in rounds, with the catalog read in between.

#include <vector>

#include "schema/change.hpp"
#include "schema/dialect.hpp"
#include "schema/hints.hpp"

namespace varve {

/// The files that must have run before the rest can be planned. Usually there are none.
std::vector<Changes> preparations(Dialect dialect, const Schema& real, const Schema& target);

/// The files of the next round, which leaves for a later one what cannot be done yet. None if `real` is
/// `target`. Whatever the two have in common must be equal to the letter, and all renames must be made.
/// Throws `cannot-migrate`.
std::vector<Changes> transition(Dialect dialect, Schema real, Schema target, Hints hints,
                                const std::vector<std::string>& order, bool online);

/// The changes, with an object made again wherever it cannot be changed in place. That is often so on the
/// way back: a view can gain a column in place, but not lose one.
Changes with_objects_remade(Dialect dialect, const Changes& changes, Schema schema);

/// Those whose hazards are real: a table is dropped without loss while its rows are held.
Changes without_carried_drops(const Changes& changes);

}  // namespace varve
