#pragma once

#include <vector>

#include "commands/reversing.hpp"

namespace varve {

/// Adds the applied files that this checkout lacks or has with other text, newest first. Throws for one that
/// cannot be taken back. Returns the rows that stay.
std::vector<LedgerRow> choose_strays(Reversing& reversing, Ledger& ledger, const History& history);

}  // namespace varve
