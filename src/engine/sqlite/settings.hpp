#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "engine/sqlite/session.hpp"
#include "sql/effects.hpp"

namespace varve::sqlite {

std::optional<SettingChange> pragma_in(std::string_view statement);
/// Whether the pragma sets something that ends with the connection.
bool sets_connection(const SettingChange& pragma);

/// What a file has done to a SQLite connection, so that it can be undone.
class SessionSettings {
 public:
  explicit SessionSettings(Session& db) : db_(db) {}

  /// Called with each statement before it runs.
  void observe(std::string_view statement);
  /// Puts the pragmas back and detaches databases. Some of that works only outside a transaction, as did
  /// the statements that it undoes.
  void restore();
  void drop_temporaries();

 private:
  Session& db_;
  std::map<std::string, std::string> before_;  ///< The pragmas that were set, with their old values.
  bool attached_ = false;
};

}  // namespace varve::sqlite
