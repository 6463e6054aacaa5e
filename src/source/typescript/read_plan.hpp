#pragma once

#include <string>
#include <vector>

#include "schema/plan.hpp"
#include "source/typescript/source_text.hpp"

namespace varve {

struct PlanReading {
  Plan plan;
  Origins origins;
  std::vector<Diagnostic> warnings;
};

/// The plan that Stacks derives from these model files, which are in reading order. Throws all of their
/// errors at once.
PlanReading read_plan(const ReadSource& read, const std::vector<std::string>& files, Dialect dialect);

}  // namespace varve
