#pragma once

#include <string>
#include <vector>

#include "varve/context.hpp"

namespace varve {

/// Paths are relative to the project's root.
struct InitResult {
  std::vector<std::string> written;
  std::vector<std::string> kept;  ///< What was there already.
};

/// Writes whichever of `varve.toml`, a first model and the editor's types is missing.
InitResult init(const Context& context);

}  // namespace varve
