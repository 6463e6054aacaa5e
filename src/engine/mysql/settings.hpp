#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/mysql/session.hpp"

namespace varve::mysql {

/// Puts a MySQL session back as it began. The protocol's own reset would release the migration lock, and
/// lose what `init_connect` has set.
class SessionSettings {
 public:
  explicit SessionSettings(Session& db) : db_(db) {}

  /// Called with each statement that may leave something in the session, before it runs.
  void observe(std::string_view statement);
  /// `variables` and `prepared` are the file's, as SQL.
  void restore(std::set<std::string> variables, const std::set<std::string>& prepared);
  void drop_temporaries();

  /// Called with the body of a routine that the file may call.
  void observe_routine(std::string_view body) { note_names(body, /*hidden=*/true); }
  /// The settings that a SET in this SQL may assign, as SQL.
  [[nodiscard]] std::vector<std::string> settings_in(std::string_view sql) const;
  /// The temporary tables that strings and routines may have made.
  [[nodiscard]] std::vector<std::string> hidden_temporaries() const { return hidden_; }

 private:
  using Values = std::map<std::string, std::string>;
  Values system_variables();
  std::set<std::string> user_variables();
  void note_names(std::string_view sql, bool hidden);

  Session& db_;
  Values at_start_;  ///< Empty until a statement is observed.
  std::set<std::string> variables_at_start_;
  std::string role_;                   ///< As SQL, once the file has set another.
  std::set<std::string> temporaries_;  ///< As SQL. It may hold names that are of no temporary table.
  bool touched_ = false;
  std::vector<std::string> hidden_;
  std::set<std::string> handlers_;
  std::set<std::string> locks_;  ///< The strings that GET_LOCK was given.
};

}  // namespace varve::mysql
