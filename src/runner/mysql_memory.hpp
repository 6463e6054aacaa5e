#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "db/common/connection.hpp"

namespace varve {

/// What a file has put into its MySQL session, so that another session can go on with the file. Settings
/// are made again. Variables are restored by value, since the queries that filled them may give another
/// answer by then.
class SessionMemory {
 public:
  /// Hears each statement. Gives one to run just before it, or "".
  std::string hear(std::string_view statement);

  /// SQL for the values, as one text.
  [[nodiscard]] std::string values_sql() const;
  /// After hearing the same statements again, with what `values_sql` gave.
  void restore(Connection& db, std::string_view values) const;

  [[nodiscard]] const std::set<std::string>& variables() const { return variables_; }
  [[nodiscard]] const std::set<std::string>& prepared() const { return prepared_; }

 private:
  void note_variables(std::string_view statement);
  [[nodiscard]] std::string assignments(std::string_view values) const;

  std::set<std::string> variables_;  ///< As SQL.
  std::vector<std::string> settings_;
  std::set<std::string> prepared_;
};

}  // namespace varve
