#pragma once

#include <vector>

#include "history/history.hpp"

namespace varve {

/// Where the order in which files run is not the one that their names suggest. Only an application file
/// that runs after a package's is an error: the rest has run that way already, and must stay.
std::vector<Diagnostic> order_flaws(const History& history);

}  // namespace varve
