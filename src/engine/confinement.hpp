#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "schema/dialect.hpp"

namespace varve {

/// What in a statement would reach outside the database that it runs in, if anything does: other
/// databases, roles, the server's settings or its files. It also looks into the bodies of routines, and
/// into strings that are there to be executed. It is a guard against accidents, not against an attacker.
///
/// `elsewhere` holds the other databases of a MySQL server, in lower case, or PostgreSQL's foreign tables.
std::optional<std::string> reach_outside(Dialect dialect, std::string_view sql,
                                         const std::set<std::string>& elsewhere);

}  // namespace varve
