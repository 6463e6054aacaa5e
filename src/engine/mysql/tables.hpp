#pragma once

#include <set>
#include <string>
#include <string_view>

#include "engine/mysql/session.hpp"

namespace varve::mysql {

/// The database's tables that have no transactions, such as MyISAM's. The catalog is asked only when an
/// answer is needed, and then only about what has changed.
class TablesWithoutTransactions {
 public:
  explicit TablesWithoutTransactions(Session& db) : db_(db) {}

  /// Called with each statement that may have changed the schema.
  void observe(std::string_view statement);
  bool any();
  /// Whether the statement names one, or a view, routine or trigger's table that leads to one.
  bool reached_by(std::string_view statement);

 private:
  void refresh();
  void add_ways_in();

  Session& db_;
  std::set<std::string> names_;  ///< In lower case.
  bool all_stale_ = true;
  std::set<std::string> stale_;
};

}  // namespace varve::mysql
