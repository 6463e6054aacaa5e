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

}  // namespace varve

namespace varve::models {

/// Joins models, in reading order, into the plan. Throws all of their errors at once. `read` is only used
/// to quote the lines that a diagnostic is about.
PlanReading assemble(std::vector<Model> models, Dialect dialect, const ReadSource& read);

}  // namespace varve::models
