#pragma once

#include <string>

#include "varve/context.hpp"

namespace varve {

/// Starts a hand-written migration. Returns its path from the project's root.
std::string new_migration(const Context& context, const std::string& name);

}  // namespace varve
