#pragma once

#include <string>
#include <vector>

#include "engine/session/connection.hpp"

namespace varve::sqlite {

// What `Connection`'s members of the same names give. They use only `query` and `engine`.
Schema introspect(Connection& db);
Schema introspect(Connection& db, const std::vector<std::string>& tables);
std::vector<std::string> table_names(Connection& db);

}  // namespace varve::sqlite
