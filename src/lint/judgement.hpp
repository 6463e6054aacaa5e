#pragma once

// What one statement risks for rows and for running code, from the catalog before and after it.

#include <set>
#include <string>
#include <vector>

#include "engine/session/lock_watcher.hpp"
#include "schema/dialect.hpp"
#include "sql/splitter.hpp"

namespace varve {

/// What has rows and clients, by its names at this point.
struct InUse {
  std::set<std::string> tables;
  std::set<std::string> objects;
  std::set<std::string> new_columns;    ///< As `table.column`.
  std::set<std::string> empty_columns;  ///< Those of them that hold only NULL.

  void follow(const Change& change);
  [[nodiscard]] bool is_touched_by(const Change& change) const;
};

/// All but `locks` and `rewrites`.
std::vector<Caution> judge_changes(Dialect dialect, const Changes& changes, const Schema& before,
                                   const InUse& in_use);

/// Of a statement that writes every row of a table.
std::vector<Caution> judge_writes(Dialect dialect, const SourceStatement& statement, const Schema& schema,
                                  const InUse& in_use);

bool is_blocking(const Hazard& hazard);
/// Whether its subject is the table, or a part of it.
bool is_about(const Hazard& hazard, const std::string& table);

/// With the advice that holds on every engine.
Caution with_hint(Hazard hazard);

}  // namespace varve
