#pragma once

#include <string>
#include <vector>

#include "engine/postgres/session.hpp"

namespace varve::postgres {

// What `Connection`'s members of the same names give.
Schema introspect(Session& db);
Schema introspect(Session& db, const std::vector<std::string>& tables);
std::vector<std::string> table_names(Session& db);

}  // namespace varve::postgres
