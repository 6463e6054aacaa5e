#pragma once

// An engine prints SQL back in its own words, which differ between versions, between MySQL and MariaDB, and
// from what a model wrote. These comparisons see through that without asking a server.

#include <string_view>

#include "schema/dialect.hpp"

namespace varve {

/// Whether two expressions say the same. Casts do not count, since PostgreSQL adds its own.
bool same_when_respelled(Dialect dialect, std::string_view a, std::string_view b);

/// Whether two statements, each as an engine printed it, define the same object.
bool same_statement(Dialect dialect, std::string_view a, std::string_view b);

}  // namespace varve
