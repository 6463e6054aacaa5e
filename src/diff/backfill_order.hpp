#pragma once

#include "schema/change.hpp"
#include "schema/dialect.hpp"

namespace varve {

/// Whether the reader has a backfill that names the column which the other change adds or alters.
bool reads_result_of(Dialect dialect, const Change& reader, const Change& other);

/// Within each table, puts a column's change before the backfills that read it. Throws if new columns need
/// each other.
void order_backfills(Dialect dialect, Changes& changes);

}  // namespace varve
