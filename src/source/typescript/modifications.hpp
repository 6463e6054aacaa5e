#pragma once

#include "source/typescript/module.hpp"

namespace varve::models {

/// Finds the names whose values may be changed while a file loads.
/// Reading such a constant's declaration would give a value that the application never sees.
Modifications find_modifications(const Node& program, const Bindings& names);

}  // namespace varve::models
