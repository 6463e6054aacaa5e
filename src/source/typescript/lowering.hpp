#pragma once

// From Stacks' plan to varve's own values.

#include "schema/desired.hpp"
#include "source/typescript/plan.hpp"

namespace varve {

Table physical_form(Dialect dialect, const PlanTable& table);

Desired to_desired(const Plan& plan, Origins origins);

}  // namespace varve
