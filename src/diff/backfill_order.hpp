#pragma once

#include "schema/change.hpp"
#include "schema/dialect.hpp"

namespace varve {

/// Puts each column that is added or filled before the backfills that read it. Throws if new columns need
/// each other.
void order_backfills(Dialect dialect, Changes& changes);

}  // namespace varve
