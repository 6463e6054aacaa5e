#pragma once

#include <string>
#include <vector>

#include "schema/dialect.hpp"
#include "schema/hazard.hpp"

namespace varve {

struct Statement {
  std::string sql;  ///< Without a final semicolon.
  std::vector<Hazard> hazards;
  std::string comment;  ///< Why it is there, where a reader would wonder.
};

/// The SQL for some changes.
struct Script {
  std::vector<Statement> statements;
  std::vector<Rebuild> rebuilds;
  /// The objects that are dropped and made again around a change, as the schema has them.
  std::vector<Object> remade;
  /// What must run afterwards in a transaction of its own. Only online rendering has any.
  std::vector<Statement> validations;

  void add(std::string sql, std::vector<Hazard> hazards = {}, std::string comment = {});
  /// For an engine that needs no more than the object's own statements.
  void add(const ChangeObject& change);
  /// Those of all its statements, each once.
  [[nodiscard]] std::vector<Hazard> hazards() const;
};

struct RenderOptions {
  bool online = false;  ///< Prefer statements that do not block writers.
  /// MySQL: change a column's type with a bare MODIFY, which checks no values and converts times in the
  /// session's zone.
  bool engine_converts = false;
  /// Write SQL that `buddy migrate` does not take for its own, which it would rewrite, delete or run again.
  bool beside_buddy = false;
  /// Each new foreign key says what another has enforced so far, so no row needs to be checked.
  bool keys_hold = false;
  bool table_was_created_before = false;  ///< By a file that is still in the history.
};

/// An UPDATE that runs in ranges of its table's primary key.
Statement in_batches(std::string sql);

/// The statements as the body of a migration file.
std::string to_sql(Dialect dialect, const std::vector<Statement>& statements);

}  // namespace varve
