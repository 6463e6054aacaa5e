#pragma once

// Hints outlive the run that they were given for. They are kept as steps, which are changes that lead from a
// recorded schema towards the models: those of files that are being amended, or those that were noted for a
// history while another dialect's was generated.

#include <string>
#include <vector>

#include "schema/change.hpp"
#include "schema/dialect.hpp"
#include "schema/hints.hpp"

namespace varve {

struct Recollection {
  Hints hints;        ///< All that leads from `before` to `wanted`, as one move.
  Changes new_steps;  ///< What the given hints and the drops add to the steps.
  /// The tables and columns whose new name another has in `before` and keeps. No single move renames them.
  std::vector<std::string> blocked;
};

/// `given` may name a thing as `before` has it, or as the steps leave it.
Recollection recollect(Dialect dialect, const Changes& steps, const Schema& before, const Schema& wanted,
                       Hints given);

}  // namespace varve
