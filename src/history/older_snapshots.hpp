#pragma once

#include "schema/plan.hpp"

namespace varve {

/// Brings a snapshot that Stacks wrote up to what today's generator would have written for the same
/// models. Those differences are no one's request, so they must not become migrations.
void modernize(Plan& snapshot, const Plan& models);

}  // namespace varve
