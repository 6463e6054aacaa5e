#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/mysql/session.hpp"

namespace varve::mysql {

/// What a file has put into its MySQL session, so that another session can go on with the file. Its SET
/// statements are run again, and then variables and settings get their values back, since the queries that
/// filled them may give another answer by then.
class SessionMemory {
 public:
  /// Called with each statement. Gives one to run just before it, or "".
  std::string observe(std::string_view statement);
  /// Also keeps the value of this, which is SQL for a variable or a setting.
  void keep(std::string name) { named_.insert(std::move(name)); }
  /// Keeps the variables of a routine that the file may call.
  void observe_routine(std::string_view body);

  /// SQL for the values, as one text.
  [[nodiscard]] std::string values_sql() const;
  /// After observing the same statements again, with what `values_sql` gave.
  void restore(Session& db, std::string_view values) const;

  [[nodiscard]] const std::set<std::string>& variables() const { return variables_; }
  [[nodiscard]] const std::set<std::string>& prepared() const { return prepared_; }

 private:
  [[nodiscard]] std::string assignments(const std::vector<std::string_view>& items) const;

  std::set<std::string> variables_;  ///< Those in the file's own text, as SQL. Their values go by position.
  std::set<std::string> named_;      ///< The rest, whose values go by name.
  std::vector<std::string> settings_;
  std::set<std::string> prepared_;
};

}  // namespace varve::mysql
