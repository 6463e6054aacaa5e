#pragma once

#include <string>
#include <vector>

#include "db/common/connection.hpp"

namespace varve::postgres {

// What `Connection`'s members of the same names give. They use only `query` and `engine`.
Schema introspect(Connection& db);
Schema introspect(Connection& db, const std::vector<std::string>& tables);
std::vector<std::string> table_names(Connection& db);

}  // namespace varve::postgres
