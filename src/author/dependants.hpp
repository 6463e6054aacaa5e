#pragma once

// Views, triggers and rules that a change would leave broken without any engine saying so.

#include <map>
#include <string>
#include <vector>

#include "base/diagnostic.hpp"
#include "engine/session/connection.hpp"
#include "schema/change.hpp"

namespace varve {

/// What may use a table, a column or an enum value that the changes take away.
std::vector<Diagnostic> stranded_parts(Dialect dialect, const Changes& changes, const Schema& schema);

/// The views that cannot be read and, on SQLite, the triggers that cannot run, with the engine's reason.
std::map<std::string, Diagnostic> broken_objects(Connection& db, const Schema& schema);

}  // namespace varve
