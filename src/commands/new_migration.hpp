#pragma once

#include <string>

#include "varve/context.hpp"

namespace varve {

/// Starts a hand-written migration, at the end or just before the file that `before` names.
/// Returns its path from the project's root.
std::string new_migration(const Context& context, const std::string& name, const std::string& before = {});

}  // namespace varve
