#pragma once

// On MySQL a key's columns get a binary collation, which must not break what else depends on theirs.

#include "schema/schema.hpp"

namespace varve {

/// Corrects the collations in `merged`, which came of merging `wanted` into tables whose columns and keys
/// were those of `old`.
void settle_collations(Schema& merged, const Schema& old, const Schema& wanted);

}  // namespace varve
