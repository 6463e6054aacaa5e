#pragma once

// Existing rows get their values from a backfill or a new column's default. Either may read through routines
// and views, which the same run may change, as it may the tables behind them.

#include <map>
#include <set>
#include <string>

#include "schema/change.hpp"
#include "schema/dialect.hpp"

namespace varve {

/// Whether the change may compute a value for each row.
bool fills_rows(const Change& change);

/// By table, the objects and other tables that must be as in `target` before its rows are filled.
/// Throws `cannot-migrate` if one of them needs a column of that table to be ready first.
std::map<std::string, std::set<ObjectId>> fill_sources(Dialect dialect, const Changes& changes,
                                                       const Schema& real, const Schema& target);

}  // namespace varve
