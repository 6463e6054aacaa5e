#pragma once

#include <string>

#include "engine/session/connection.hpp"

namespace varve {

/// Other tools have a table `migrations` too. Throws unless varve can read the one in this schema, and add
/// a row to it by a file's name alone.
void require_ledger_shape(Connection& db, const std::string& schema);

}  // namespace varve
