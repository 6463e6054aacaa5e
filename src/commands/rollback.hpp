#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "varve/generate.hpp"

namespace varve {

struct RollbackOptions {
  std::size_t steps = 1;
  bool dry_run = false;
  bool force = false;                  ///< Lose data without asking.
  std::vector<std::string> overwrite;  ///< As in `MigrateOptions`.
  std::vector<std::string> fill;       ///< Likewise.
};

struct RollbackResult {
  /// Newest first, each with the changes, risks and SQL that undo it. Empty when nothing is applied.
  std::vector<PlannedFile> files;
  bool declined = false;  ///< The person asked said no, and nothing was done.
};

/// Reverses the files that were applied last. No project file changes, so they are pending again.
RollbackResult rollback(const Context& context, const RollbackOptions& options);

}  // namespace varve
