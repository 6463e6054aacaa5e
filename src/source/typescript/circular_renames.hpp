#pragma once

#include <vector>

#include "schema/plan.hpp"

namespace varve::models {

/// Warns of tables or columns that would trade names. No name is ever free, so nothing is renamed, and
/// nothing could tell a trade that is wanted from one that is done.
std::vector<Diagnostic> circular_renames(const Plan& plan, const Origins& origins);

}  // namespace varve::models
