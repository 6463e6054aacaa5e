#pragma once

// An index of a partitioned table takes over whichever index of a partition fits it, and makes one where none
// does. These steer that, so that each partition ends up with the very indexes that it should have.

#include <optional>

#include "schema/schema.hpp"

namespace varve {

/// Takes out of `table`, one of `real`, the indexes that must go before its own or its parent's can be right.
void clear_misattached_indexes(Table& table, const Schema& real, const Schema& target);

/// Takes out of `table`, one of `target`, the indexes that must wait for a later round.
void put_off_unready_indexes(Table& table, const Schema& real, const Schema& target);

/// The first index of its parent for which the partition has none, if there is one.
std::optional<std::string> index_not_handed_down(const Table& partition, const Schema& schema);

}  // namespace varve
