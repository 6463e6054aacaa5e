#pragma once

// Which schema of a database is varve's: the first of the search path.

#include <string>
#include <string_view>
#include <vector>

#include "db/common/connection.hpp"

namespace varve::postgres {

/// The names in a setting such as `search_path`.
std::vector<std::string> listed_names(std::string_view setting);

/// The schema that holds the ledger, or is to. Throws if there is none, or if a ledger further down the
/// search path may or may not be about the first schema.
std::string require_home_schema(Connection& db);

/// Throws if the search path starts with a schema that does not exist, unless it is among `to_be_made`.
/// PostgreSQL passes over such a one, and works in the next.
void require_first_schema(Connection& db, const std::vector<std::string>& to_be_made);

}  // namespace varve::postgres
