#pragma once

#include <string>
#include <vector>

#include "varve/context.hpp"

namespace varve {

struct ResolveResult {
  std::vector<std::string> rewritten;  ///< Paths from the project's root.
  std::vector<std::string> overlaps;   ///< What two branches both changed.
  std::vector<std::string> pending;    ///< Changes that the next `generate` will write.
};

/// Rebuilds the snapshot, the state and the checksums after a merge. Every migration stays as it is.
ResolveResult resolve(const Context& context);

}  // namespace varve
