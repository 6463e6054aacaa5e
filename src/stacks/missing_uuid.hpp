#pragma once

#include <optional>
#include <string_view>

#include "apply/conventions.hpp"
#include "sql/effects.hpp"

namespace varve::stacks {

/// Stacks adds `uuid` columns after the history has run, so its files may name one that a fresh database
/// lacks. SQLite would read the quoted name as a string, and copy or index that word. This adds the column
/// first.
std::optional<Substitution> supply_missing_uuid(Connection& db, std::string_view statement,
                                                const Effects& effects);

}  // namespace varve::stacks
