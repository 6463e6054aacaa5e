#pragma once

#include <span>
#include <vector>

#include "apply/ledger.hpp"
#include "history/history.hpp"
#include "varve/status.hpp"

namespace varve {

/// The ledger rows without a file, each with the file that it was renamed to if only one can be.
/// `candidates` are the unrecorded files that the schema does not rule out. A row with a checksum goes by
/// that alone, and may be any of `unrecorded`; one without goes by the words after its ordinal.
std::vector<Orphan> find_orphans(const History& history, std::span<const LedgerRow> ledger,
                                 std::span<const Migration> unrecorded,
                                 std::span<const Migration> candidates);

}  // namespace varve
