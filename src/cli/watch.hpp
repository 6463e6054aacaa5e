#pragma once

#include <functional>
#include <string>

#include "cli/console.hpp"

namespace varve::cli {

/// Prints what `action` reports or throws, now and after each save below `root`, until an interrupt.
void watch(const std::string& root, Console& console, const std::function<Report()>& action);

}  // namespace varve::cli
