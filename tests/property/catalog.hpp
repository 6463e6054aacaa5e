#pragma once

#include <set>
#include <string>

#include "engine/session/connection.hpp"

namespace varve::testing {

/// The schema as the engine's own catalog tells it, a fact per line. varve's introspection plays no part:
/// what it overlooked, it would overlook on both sides.
std::set<std::string> catalog_of(Connection& db);

}  // namespace varve::testing
