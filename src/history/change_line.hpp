#pragma once

#include <optional>
#include <string_view>

#include "schema/change.hpp"

namespace varve {

/// Reads back what `describe` printed. Nothing if it is no change.
std::optional<Change> parse_change(std::string_view line);

}  // namespace varve
