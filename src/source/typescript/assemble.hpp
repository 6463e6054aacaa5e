#pragma once

#include <vector>

#include "source/typescript/model.hpp"
#include "source/typescript/source_text.hpp"

namespace varve {

struct PlanReading {
  Plan plan;
  Origins origins;
  std::vector<Diagnostic> warnings;
};

namespace models {

/// Joins models, in reading order, into the plan. Throws all of their errors at once. `read` is only used
/// to quote the lines that a diagnostic is about.
PlanReading assemble(std::vector<Model> models, Dialect dialect, const ReadSource& read);

/// Warns of tables or columns whose `renamedFrom` would swap their names. varve renames none of them: the
/// same names exist before and after a swap, so it cannot tell whether the swap has been made.
std::vector<Diagnostic> circular_renames(const Plan& plan, const Origins& origins);

}  // namespace models
}  // namespace varve
