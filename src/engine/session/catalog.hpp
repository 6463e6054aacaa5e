#pragma once

// What introspection shares between engines.

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/session/connection.hpp"

namespace varve {

/// Whether it is the ledger or one of the `varve_*` tables.
bool is_bookkeeping(std::string_view table);

/// One value of a row, with NULL as empty text.
const std::string& field(const Row& row, std::size_t index);

/// Puts each table's indexes, keys and checks in order of name, and the unnamed ones in order of content.
void sort_members(Schema& schema);

/// The tables and views of a database, by their names in lower case.
using RelationNames = std::map<std::string, std::string>;

/// For an engine that records no dependencies: the tables and views that the object's definition names.
std::vector<ObjectId> relations_named_in(Dialect dialect, const Object& object,
                                         const RelationNames& relations);

}  // namespace varve
