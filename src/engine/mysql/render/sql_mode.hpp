#pragma once

#include <map>
#include <string>
#include <string_view>

#include "sql/scanner.hpp"

namespace varve::mysql {

/// Follows what a file's SET statements do to the parts of `sql_mode` that decide where a quote ends.
class SqlModeTracker {
 public:
  Quoting after(std::string_view statement, Quoting before);

 private:
  [[nodiscard]] Quoting mode_in(std::string_view expression, Quoting current) const;

  std::map<std::string, Quoting> variables_;  ///< The modes that user variables may hold.
};

}  // namespace varve::mysql
