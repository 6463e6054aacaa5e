#pragma once

#include <string>
#include <vector>

#include "varve/context.hpp"

namespace varve {

struct PullOptions {
  std::vector<std::string> tables;  ///< Empty for every table that has no model yet.
  bool privileges = true;           ///< Whether the baseline has owners, grants and definers.
};

struct PullResult {
  std::vector<std::string> models;  ///< The files written, relative to the project's root.
  std::string baseline;             ///< The migration written, or empty when history builds these tables.
  bool recorded = false;            ///< Whether the database has the baseline in its ledger.
  /// What models cannot express and only the SQL holds, a line each.
  std::vector<std::string> unexpressed;
};

/// Writes model files for the tables of the live database.
PullResult pull(const Context& context, const PullOptions& options);

}  // namespace varve
