#pragma once

// Stacks gets its histories to run by rewriting, deleting and skipping files. These rules reach the same
// schema statement by statement, from the live catalog, and touch no file.

#include <optional>
#include <string_view>

#include "apply/conventions.hpp"
#include "sql/effects.hpp"

namespace varve::stacks {

/// For a statement that varve did not write.
std::optional<Substitution> replay_foreign(Connection& db, const Effects& effects);

/// For a statement that makes the framework's objects where they are missing.
std::optional<Substitution> replay_framework(Connection& db, std::string_view statement);

}  // namespace varve::stacks
