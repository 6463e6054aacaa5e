#pragma once

#include <string_view>

namespace varve {

/// Starts the name of each generated column on which MySQL emulates an index that it lacks.
inline constexpr std::string_view kHiddenColumnPrefix = "_varve_";

}  // namespace varve
