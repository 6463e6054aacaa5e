#pragma once

#include <map>
#include <string>
#include <string_view>

#include "sql/scanner.hpp"

namespace varve {

/// Follows what a file's own statements do to `Quoting`: MySQL's `sql_mode`, and PostgreSQL's
/// `standard_conforming_strings`. It goes by their words, so whoever runs the file checks it against the
/// server.
class QuotingTracker {
 public:
  explicit QuotingTracker(Dialect dialect) : dialect_(dialect), current_(Quoting::usual(dialect)) {}

  [[nodiscard]] Quoting current() const { return current_; }
  void hear(std::string_view statement);

 private:
  void hear_mysql(std::string_view statement);
  void hear_postgres(std::string_view statement);
  [[nodiscard]] Quoting mode_in(std::string_view expression) const;

  Dialect dialect_;
  Quoting current_;
  std::map<std::string, Quoting> variables_;  ///< The modes that MySQL's user variables may hold.
};

}  // namespace varve
