#pragma once

#include <map>
#include <string_view>

#include "models/module.hpp"

namespace varve::models {

/// The names whose arrays or objects may be changed while a file loads, each with the code that does it.
/// Reading such a constant's declaration would give a value that the application never sees.
std::map<std::string_view, const Node*> find_modifications(const Node& program, const Bindings& names);

}  // namespace varve::models
