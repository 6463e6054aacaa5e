#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "engine/session/connection.hpp"

namespace varve::sqlite {

/// The rows of a SQLite database that break a foreign key, counted by their table and its parent.
using Orphans = std::map<std::pair<std::string, std::string>, std::int64_t>;

Orphans count_orphans(Connection& db);

/// Throws if there are any that were not there before. Those between two tables that are both new came
/// with the file, as with a dump.
void require_no_new_orphans(Connection& db, const Orphans& before,
                            const std::vector<std::string>& tables_before);

}  // namespace varve::sqlite
