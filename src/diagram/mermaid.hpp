#pragma once

#include <string>
#include <vector>

#include "schema/outline.hpp"

namespace varve {

/// The tables as an entity diagram in Mermaid's language.
std::string to_mermaid(const std::vector<TableOutline>& tables);

}  // namespace varve
