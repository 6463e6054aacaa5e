#pragma once

// Concurrent index statements, which can fail halfway and leave an invalid index behind.

#include <string>
#include <string_view>

#include "db/common/connection.hpp"

namespace varve {

/// Empty for any other statement.
std::string index_footprint(Connection& db, std::string_view sql);

/// Whether the statement has done its work since the footprint. It drops the index of a failed build.
bool settle_index(Connection& db, std::string_view sql, const std::string& footprint);

/// Before a build: drops an invalid index of the same name, which IF NOT EXISTS would take for a success.
void drop_invalid_namesake(Connection& db, std::string_view sql);

}  // namespace varve
