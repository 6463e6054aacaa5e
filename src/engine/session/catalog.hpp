#pragma once

// What introspection shares between engines.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "engine/session/connection.hpp"

namespace varve {

/// The tables that are asked for; null for all.
using TableFilter = const std::vector<std::string>*;

/// Whether it is the ledger or one of the `varve_*` tables.
bool is_bookkeeping(std::string_view table);

/// One value of a row, with NULL as empty text.
const std::string& field(const Row& row, std::size_t index);

/// Puts each table's indexes, keys and checks in order of name, and the unnamed ones in order of content.
void sort_members(Schema& schema);

/// The objects in their given order, except that each comes after those that it needs. `needs` holds,
/// for each object, their positions.
std::vector<Object> in_dependency_order(std::vector<Object> objects,
                                        const std::vector<std::vector<std::size_t>>& needs);

}  // namespace varve
