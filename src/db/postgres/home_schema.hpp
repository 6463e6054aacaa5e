#pragma once

// Which schema of a database is varve's: the first of the search path.

#include <optional>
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

/// The schema that the client has put first on the search path, if it does not exist. PostgreSQL passes over
/// such a one, and works in the next.
std::optional<std::string> missing_first_schema(Connection& db);
[[noreturn]] void refuse_missing_schema(const std::string& schema);

}  // namespace varve::postgres
