#pragma once

#include <string>
#include <vector>

#include "varve/context.hpp"

namespace varve {

struct PullOptions {
  std::vector<std::string> tables;  ///< Empty for every table that has no model yet.
  bool privileges = true;           ///< Whether the baseline has owners, grants and definers.
  bool sql = false;  ///< Write a schema in SQL, and not models. A project that has only such a schema gets
                     ///< one anyway.
};

struct PullResult {
  std::vector<std::string> models;        ///< The files written, relative to the project's root.
  std::vector<std::string> schema_files;  ///< Likewise.
  std::string baseline;   ///< The migration written, or empty when history builds these tables.
  bool recorded = false;  ///< Whether the database has the baseline in its ledger.
  /// What models cannot express and only the SQL holds, a line each.
  std::vector<std::string> unexpressed;
};

/// Writes models, or a schema in SQL, for the tables of the live database.
PullResult pull(const Context& context, const PullOptions& options);

}  // namespace varve
