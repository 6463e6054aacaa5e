#pragma once

#include <string>

#include "schema/plan.hpp"

namespace varve {

/// The plan as an entity diagram in Mermaid's language.
std::string to_mermaid(const Plan& plan);

}  // namespace varve
