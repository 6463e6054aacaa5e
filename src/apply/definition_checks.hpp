#pragma once

// Holding the live definitions against what a generated file expects, before it changes anything.

#include <string>
#include <string_view>
#include <vector>

#include "apply/conventions.hpp"
#include "base/diagnostic.hpp"
#include "engine/session/connection.hpp"
#include "history/header.hpp"

namespace varve {

/// As much of the database as the changes can affect. `not_yet_run` are those of pending files before them.
Schema read_affected_tables(Connection& db, const Changes& changes, const Changes& not_yet_run = {});

/// Each check sends only queries, and none for a file that only adds things.
class DefinitionChecker {
 public:
  /// `overwrite` names the parts, or whole tables, whose live definitions the user is content to lose.
  DefinitionChecker(Connection& db, Conventions& conventions, std::vector<std::string> overwrite = {});

  /// For a file that has not begun. `not_yet_run` holds the changes of any pending files before it.
  [[nodiscard]] std::vector<Diagnostic> check(const Header& header, std::string_view file,
                                              const Changes& not_yet_run = {}) const;
  /// For a file that has run in part.
  [[nodiscard]] std::vector<Diagnostic> check_rest(const Header& header, std::string_view file) const;

 private:
  [[nodiscard]] std::vector<Diagnostic> judge(const std::vector<Mismatch>& found, const Header& header,
                                              std::string_view file, const Changes& not_yet_run) const;

  Connection& db_;
  Conventions& conventions_;
  std::vector<std::string> overwrite_;
};

}  // namespace varve
