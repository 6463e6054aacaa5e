#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/session/connection.hpp"
#include "history/history.hpp"
#include "stacks/application.hpp"
#include "stacks/framework_tables.hpp"

namespace varve::stacks {

/// Gives a database what Stacks makes outside the history. A table is created only if it is absent, so
/// whoever comes first sets its shape.
class FrameworkSchema {
 public:
  /// Without `auth` there are no auth, role or trait tables, and no `users` columns.
  FrameworkSchema(const Application& application, Observer& observer, Dialect dialect, bool auth)
      : application_(application), observer_(observer), dialect_(dialect), auth_(auth) {}

  /// Creates the tables that migrations may use without creating them.
  void make_early_tables(Connection& db, std::span<const Migration> files);
  /// Adds whatever else is missing once the history has run.
  void make_the_rest(Connection& db);
  /// Whether `make_the_rest` would find nothing missing.
  bool is_complete(Connection& db);
  /// The tables that the framework creates, and those that they refer to.
  std::vector<std::string> own_tables();
  /// The next batch of what `make_the_rest` would do to one table, as statements for a migration.
  std::vector<std::string> next_statements(Connection& db, const std::string& table);
  /// Whether the framework gives the table a column or an index of this name.
  bool makes(const std::string& table, std::string_view name);

 private:
  using WantedTables = std::map<std::string, FrameworkTable>;

  [[nodiscard]] bool wants(const FrameworkTable& table) const;
  const WantedTables& wanted();
  Schema read_wanted(Connection& db);
  void run(Connection& db, const std::vector<std::string>& statements);
  /// A failure of the statement is only a warning, which calls the statement `what`.
  void attempt(Connection& db, const std::string& statement, const std::string& what);
  void add_personal_client(Connection& db);

  const Application& application_;
  Observer& observer_;
  Dialect dialect_;
  bool auth_;
  std::optional<WantedTables> wanted_;
};

}  // namespace varve::stacks
