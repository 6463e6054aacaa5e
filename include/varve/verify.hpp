#pragma once

#include <cstddef>
#include <vector>

#include "varve/context.hpp"

namespace varve {

struct VerifyOptions {
  bool strict = false;  ///< Adopted differences fail too.
};

struct VerifyResult {
  std::size_t files = 0;
  std::vector<Diagnostic> problems;
  std::vector<Diagnostic> warnings;

  [[nodiscard]] bool passed() const { return problems.empty(); }
};

/// Checks checksums, order and the band, replays the history from empty, and holds it against the
/// models. It writes nothing. Throws `Error` only when it cannot start.
VerifyResult verify(const Context& context, const VerifyOptions& options = {});

}  // namespace varve
