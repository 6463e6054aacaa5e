#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "varve/context.hpp"

namespace varve {

/// With neither, the files are those that varve.sum does not list.
struct LintOptions {
  std::vector<std::string> files;  ///< By path, name or ordinal.
  std::string since;               ///< A Git ref: the files that it does not have.
};

struct Finding {
  std::string hazard;  ///< `data-loss`, `breaks-clients`, `may-fail`, `locks` or `rewrites`.
  std::string file;    ///< Relative to the project's root.
  std::uint32_t line = 0;
  std::string subject;  ///< `table` or `table.column`.
  std::string reason;
  std::string hint;  ///< The safe way to do the same.
  bool operator==(const Finding&) const = default;
};

struct LintResult {
  std::vector<std::string> files;
  std::vector<Finding> findings;
};

/// Replays the history, and watches what the files would do to a database that is in use. It writes nothing.
/// Throws `Error` if they cannot be replayed.
LintResult lint(const Context& context, const LintOptions& options = {});

}  // namespace varve
