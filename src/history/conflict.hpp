#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace varve {

/// Whether a merge left its markers in the text.
bool has_conflict(std::string_view text);

/// The text as each side of a merge had it: two of them, or the text alone if it has no conflict.
std::vector<std::string> sides_of(std::string_view text);

}  // namespace varve
