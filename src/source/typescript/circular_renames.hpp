#pragma once

#include <vector>

#include "schema/origins.hpp"
#include "source/typescript/plan.hpp"

namespace varve::models {

/// Warns of tables or columns whose `renamedFrom` would swap their names. varve renames none of them: the
/// same names exist before and after a swap, so it cannot tell whether the swap has been made.
std::vector<Diagnostic> circular_renames(const Plan& plan, const Origins& origins);

}  // namespace varve::models
