#pragma once

// Which schema of a database is varve's: the first of the search path.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/session/connection.hpp"

namespace varve::postgres {

/// The names in a setting such as `search_path`.
std::vector<std::string> listed_names(std::string_view setting);

/// The schema that holds the ledger, or is to. `is_made` tells whether the history creates a schema: its
/// ledger then went to the next one. Throws if the first schema is missing, or if a ledger further down the
/// search path may or may not be about it.
std::string find_home_schema(Connection& db, const std::function<bool(const std::string&)>& is_made);

}  // namespace varve::postgres
