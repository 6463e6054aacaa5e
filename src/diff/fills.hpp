#pragma once

// Backfills that run in batches, so that no writer waits for all of the rows.

#include <string>
#include <string_view>
#include <vector>

#include "schema/change.hpp"
#include "schema/dialect.hpp"

namespace varve {

/// Why the table's rows cannot be given the value of this SQL in batches. Empty if they can.
std::string obstacle_to_batches(Dialect dialect, const Schema& schema, const std::string& table,
                                std::string_view backfill);

/// The changes in groups that commit one by one, with each backfill by itself: before it the column is there
/// and optional, and after it the column becomes required. They stay whole where that cannot be done.
std::vector<Changes> cut_at_backfills(Dialect dialect, Changes changes, const Schema& schema);

}  // namespace varve
