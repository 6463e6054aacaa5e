#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "varve/migrate.hpp"

namespace varve {

struct FreshOptions {
  bool force = false;  ///< Do not ask, where the project's guard allows that.
  bool dry_run = false;
  bool create_database = false;
  std::optional<std::chrono::milliseconds> lock_timeout;
  bool auth = true;
};

struct FreshResult {
  bool declined = false;             ///< A person was asked and said no. Nothing was changed.
  std::vector<std::string> dropped;  ///< The tables that the database had.
  MigrateResult migrated;
};

/// Drops everything in the database, then migrates it.
FreshResult fresh(const Context& context, const FreshOptions& options);

}  // namespace varve
