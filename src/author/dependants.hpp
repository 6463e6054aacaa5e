#pragma once

// Views, triggers and rules that a change would leave broken without any engine saying so.

#include <map>
#include <string>
#include <vector>

#include "base/diagnostic.hpp"
#include "engine/session/connection.hpp"
#include "schema/change.hpp"

namespace varve {

/// The objects that may use a table or column which the changes take away.
std::vector<Diagnostic> stranded_objects(Dialect dialect, const Changes& changes, const Schema& schema);

/// The views, triggers, checks and indexes that stay as they are, and name an enum value whose rows move.
std::vector<Diagnostic> stale_labels(Dialect dialect, const Changes& changes, const Schema& schema);

/// The views that cannot be read and, on SQLite, the triggers that cannot run, with the engine's reason.
std::map<std::string, Diagnostic> broken_objects(Connection& db, const Schema& schema);

}  // namespace varve
