#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "audit/inventory.hpp"
#include "varve/status.hpp"

namespace varve {

struct Evidence {
  std::vector<bool> ran;  ///< For each file, whether the ledger records it as applied.
  std::set<Address> live;
  /// What those files really build, where they were replayed; and that with the framework's additions.
  std::optional<std::set<Address>> built;
  std::set<Address> built_with_framework;
  /// Whether a run would pass over statements about this table.
  std::function<bool(const std::string& table)> is_held_back;
};

struct FileAssessment {
  FileState state = FileState::pending;  ///< Never `gated`.
  std::vector<FileEffect> effects;
};

/// One assessment per file, by the net effect of history: what a later file removes is not missed, and what
/// could be the work of another file proves nothing.
std::vector<FileAssessment> assess_files(const Inventory& inventory, const Evidence& evidence);

}  // namespace varve
