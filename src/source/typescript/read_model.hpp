#pragma once

#include <string>

#include "source/typescript/model.hpp"
#include "source/typescript/module_loader.hpp"

namespace varve::models {

/// Evaluates one file. Its mistakes are in the result, not thrown.
Model read_model(const std::string& file, std::string text, ModuleLoader& loader, Dialect dialect);

}  // namespace varve::models
