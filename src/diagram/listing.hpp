#pragma once

#include <string>
#include <vector>

#include "schema/outline.hpp"

namespace varve {

/// The tables for a person to read in a terminal.
std::string to_listing(const std::vector<TableOutline>& tables);

}  // namespace varve
