#pragma once

#include "engine/session/connection.hpp"
#include "source/sql/statements.hpp"
#include "varve/observer.hpp"

namespace varve {

/// Runs the statements in an order that works. Throws the errors of those for which there is none.
void load(Connection& db, const SqlSource& source, Observer& observer);

/// The views and triggers of `declared` that name what the database lacks, with the engine's reason.
std::vector<std::pair<const Object*, std::string>> broken_definitions(Connection& db, const Schema& declared);

}  // namespace varve
