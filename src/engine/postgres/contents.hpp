#pragma once

// All that a database holds, for emptying it or a part of it.

#include <string>
#include <vector>

#include "engine/session/connection.hpp"

namespace varve::postgres {

struct Content {
  std::string kind;    ///< The words after DROP, in lower case.
  std::string schema;  ///< That it is in. Of a schema, its own name.
  std::string name;
  std::string identity;  ///< As SQL.
  std::string address;   ///< Its catalog and oid, as a row of SQL.
};

/// Whatever the user may drop, in an order in which to do so. `public` and what extensions brought are
/// left out.
std::vector<Content> list_contents(Connection& db);

/// What else would go, or lose a part, if these were dropped; in the engine's words.
std::vector<std::string> dependants_of(Connection& db, const std::vector<Content>& contents);

/// Drops them with their dependants.
void drop(Connection& db, const std::vector<Content>& contents);

}  // namespace varve::postgres
