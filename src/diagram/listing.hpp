#pragma once

#include <string>

#include "schema/plan.hpp"

namespace varve {

/// Such as `string(80)` or `decimal(12,4)`.
std::string type_label(const PlanColumn& column);
/// Such as `required, default 0`.
std::string remarks_on(const PlanColumn& column);
/// Such as `unique (team, lower(email)) where active`.
std::string index_label(const PlanIndex& index);

/// The plan for a person to read in a terminal.
std::string to_listing(const Plan& plan);

}  // namespace varve
