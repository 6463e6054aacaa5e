#pragma once

// A model's `renamedValues` stays in the model after its migration is written, so each run must tell the
// entries that are still to be made (due) from those that an earlier migration made (spent).

#include <map>
#include <string>

#include "diff/hints.hpp"

namespace varve {

/// The entries that move rows now, all at once. Throws where an entry could be either due or spent.
std::map<std::string, std::string> due_moves(const std::string& subject, const ColumnType& before,
                                             const ColumnType& after, const ColumnHint& hint);

/// Throws for entries that lead in a circle: the enum is the same before and after them.
void refuse_circular_moves(const std::string& subject, const ColumnHint& hint);

}  // namespace varve
