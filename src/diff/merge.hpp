#pragma once

// A migration is a three-way merge: what changed from the record to the models is carried over to what
// the history really builds. Whatever did not change there, or was never declared, stays as it is.

#include "diff/hints.hpp"

namespace varve {

/// What the models ask for. A table in neither schema is not asked about.
struct Intent {
  Dialect dialect = kDefaultDialect;
  Schema before;  ///< From the record.
  Schema wanted;  ///< From the models.
  Hints hints;
  /// Whether to remove every difference from `wanted`, and not just those that `before` has too.
  bool catch_up = false;
};

/// What `real` should become. `spelled` is `wanted` as the engine reports it, for the tables that `real`
/// has: only it can be compared with `real`. A table that `real` has and `before` lacks is adopted: it
/// gains the columns and indexes that it lacks, and nothing else changes.
Schema merge(const Intent& intent, Schema real, const Schema& spelled);

/// The same, with new expressions as the engine will report them.
Schema merge_as_spelled(const Intent& intent, Schema real, const Schema& spelled);

}  // namespace varve
