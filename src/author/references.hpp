#pragma once

// PostgreSQL's rule, which SQLite does not enforce: a table must exist before anything refers to it.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "history/history.hpp"
#include "schema/dialect.hpp"

namespace varve {

struct EarlyReference {
  const Migration* file = nullptr;
  std::uint32_t line = 0;
  std::string table;
  const Migration* creator = nullptr;  ///< The file that creates the table too late. Null if none does.
  /// False where the table may have been made in a way that no statement shows. The engine will tell.
  bool certain = false;
};

/// `tables` are there before the first file.
std::vector<EarlyReference> early_references(Dialect dialect, std::span<const Migration> files,
                                             const std::vector<std::string>& tables);

Diagnostic describe(const EarlyReference& reference);

}  // namespace varve
