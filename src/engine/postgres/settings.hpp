#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/postgres/session.hpp"

namespace varve::postgres {

/// A string literal that means the same whatever a file has done to `standard_conforming_strings`.
std::string literal(std::string_view text);

/// The names in a setting such as `search_path`.
std::vector<std::string> listed_names(std::string_view setting);

/// Puts a PostgreSQL session back as it began. On a direct connection RESET ALL does that. Behind a proxy it
/// would also undo what the proxy has set, so there each setting is put back by itself.
class SessionSettings {
 public:
  explicit SessionSettings(Session& db) : db_(db) {}

  /// Notes how the session is now. Behind a pooler each transaction may have another.
  void note_start();
  /// Called with each statement before it runs.
  void observe(std::string_view statement);
  /// The statements that undo all but temporary objects.
  std::string restoring();
  /// The statements that make the rest of a transaction run as the role that the session began with.
  [[nodiscard]] std::string acting_as_runner() const;
  /// SQL for what the session holds now, as JSON, so that another can go on with the file.
  [[nodiscard]] std::string values_sql() const;
  /// Makes the settings that `values_sql` gave. Gives the temporary tables that there were.
  std::vector<std::string> take_values(const std::string& values);
  /// Whether the file has given this setting a value of its own.
  [[nodiscard]] bool is_set(const std::string& name) const { return set_by_file_.contains(name); }

 private:
  void note_custom_settings(std::string_view sql, bool nested);

  Session& db_;
  std::string user_;
  std::string role_;
  std::string at_start_;  ///< The proxy's settings, as a JSON object.
  /// No catalog lists a setting that has a dot in its name. These are the old values of those that were
  /// named.
  std::map<std::string, std::optional<std::string>> custom_;
  std::set<std::string> set_by_file_;
  std::optional<std::string> locks_;  ///< The advisory locks from before the file took one, as a SQL array.
  bool prepared_ = false;
};

}  // namespace varve::postgres
