#pragma once

#include <span>
#include <vector>

#include "apply/ledger.hpp"
#include "history/history.hpp"

namespace varve {

/// The history as one database goes through it. Until it has finished what a regeneration replaced, that
/// means the archived files; from then on, the files that were written for them.
struct Timeline {
  std::vector<Migration> files;           ///< In order of their names, applied or not.
  std::vector<Migration> only_to_record;  ///< Written for archived files, and not in the ledger yet.
};

Timeline timeline_of(const History& history, std::span<const LedgerRow> ledger);

}  // namespace varve
