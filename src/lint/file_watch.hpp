#pragma once

#include <cstdint>
#include <vector>

#include "author/rehearsal.hpp"
#include "lint/judgement.hpp"

namespace varve {

struct PlacedCaution : Caution {
  std::uint32_t line = 0;
};

/// Plays the file, and judges each statement. `schema` and `in_use` follow it.
std::vector<PlacedCaution> watch_file(Rehearsal& rehearsal, const Migration& file, Schema& schema,
                                      InUse& in_use, Observer& observer);

}  // namespace varve
