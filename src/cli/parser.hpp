#pragma once

#include <string>
#include <vector>

#include "cli/arguments.hpp"

namespace varve::cli {

/// Puts the `flags` among `words` into `arguments`, and returns the other words. Throws a `UsageError`.
std::vector<std::string> parse_flags(const std::vector<Flag>& flags, const std::vector<std::string>& words,
                                     Arguments& arguments);

}  // namespace varve::cli
