#pragma once

#include <string>
#include <vector>

#include "varve/generate.hpp"

namespace varve {

struct RegenerateOptions {
  bool dry_run = false;
  bool force = false;
  bool replace_unmarked = false;
  bool only_existing_tables = false;
};

struct RegenerateResult {
  std::string folder;
  std::vector<std::string> archived;  ///< Empty when a history was started, or nothing could be replaced.
  std::vector<PlannedFile> files;
  std::vector<std::string> staged;
  std::vector<std::string>
      data_statements;  ///< "FILE:LINE: SQL" of those that a fresh database no longer runs.
};

/// Squashes the history of the context's dialect, or starts one if it has none.
RegenerateResult regenerate(const Context& context, const RegenerateOptions& options);

}  // namespace varve
