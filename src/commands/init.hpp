#pragma once

#include <string>
#include <vector>

#include "varve/context.hpp"

namespace varve {

struct InitOptions {
  bool sql = false;  ///< Start a schema in SQL, and not models.
};

/// Paths are relative to the project's root.
struct InitResult {
  std::vector<std::string> written;
  std::vector<std::string> kept;  ///< What was there already.
};

/// Writes whichever of `varve.toml`, a first model and the editor's types is missing.
InitResult init(const Context& context, const InitOptions& options = {});

}  // namespace varve
