#pragma once

#include "db/common/connection.hpp"

namespace varve::postgres {

/// Whether the database has no schema but its default one, and nothing there but what extensions brought.
bool holds_nothing(Connection& db);

/// Drops whatever the user may drop. The default schema stays, with its owner and grants.
void drop_contents(Connection& db);

}  // namespace varve::postgres
