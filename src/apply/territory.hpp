#pragma once

// Tells the engine what a history makes, so that it can find the history's part of a database.

#include "engine/session/connection.hpp"
#include "history/history.hpp"

namespace varve {

/// Settles which schema holds this history's ledger, for as long as the connection lasts. Throws if none can.
void settle_home_schema(Connection& db, const History& history);

/// Throws if anything outside the territory depends on something inside.
Territory territory_of(Connection& db, const History& history);

/// Throws if one of these files would work on the same schema, whichever it is run for.
void refuse_fixed_search_path(Dialect dialect, const std::vector<Migration>& files);

}  // namespace varve
