#pragma once

// What one round of changes cannot reach is taken out of its target. The next round finds it still to do.

#include <set>

#include "schema/dialect.hpp"
#include "schema/schema.hpp"

namespace varve {

/// The id that a serial column's sequence would have by itself.
ObjectId sequence_of(const Table& table, const Column& column);

/// Whether the table, or one above it, is to be partitioned in another way, for which the engine has no
/// statement. It is then made again with its partitions.
bool is_repartitioned(Dialect dialect, const Schema& real, const Schema& target, const std::string& table);

/// As much of `target` as can be reached from `real` at once. The engine carries a table's changes over to
/// its partitions and heirs, so theirs can be told only afterwards: those are left as they are, and listed in
/// `frozen`.
Schema within_reach(Dialect dialect, const Schema& real, const Schema& target,
                    std::vector<std::string>& frozen);

}  // namespace varve
