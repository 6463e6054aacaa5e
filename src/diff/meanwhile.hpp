#pragma once

#include "diff/rolling_plan.hpp"

namespace varve {

/// The schema that both releases can use: all that either needs, and no rule that only the new one keeps to.
/// `now` has the twins of the renamed columns.
Schema meanwhile(Dialect dialect, const Schema& now, const Schema& target, const RollingPlan& plan);

}  // namespace varve
