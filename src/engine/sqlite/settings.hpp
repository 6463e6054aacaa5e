#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "engine/sqlite/session.hpp"

namespace varve::sqlite {

struct Pragma {
  std::string name;
  std::string value;  ///< Empty when it only asks.

  /// Whether it sets something that ends with the connection.
  [[nodiscard]] bool sets_connection() const;
};

std::optional<Pragma> pragma_in(std::string_view statement);

/// What a file has done to a SQLite connection, so that it can be undone.
class SessionSettings {
 public:
  explicit SessionSettings(Session& db) : db_(db) {}

  /// Hears each statement before it runs.
  void hear(std::string_view statement);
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
