#pragma once

// Read-only questions to the live rows, asked before a generated file changes anything.

#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.hpp"
#include "engine/session/connection.hpp"
#include "history/header.hpp"

namespace varve {

struct DataReport {
  std::vector<Diagnostic> problems;   ///< Rows, or parts of a table, that the file would fail on or lose.
  std::vector<std::string> unjudged;  ///< What could not be checked and why, a line each.
};

/// Whether `check_data` has anything to ask.
bool needs_data_check(const Header& header);

/// Holds a file's changes against the database, which must not have run any of that file yet. It sends
/// nothing for a file that only creates tables. Call it outside a transaction or inside a healthy one:
/// either is left as it was.
///
/// `not_yet_run` is for a dry run: the changes of the pending files before this one.
DataReport check_data(Connection& db, const Header& header, std::string_view file,
                      const Changes& not_yet_run = {});

/// For a file that has run in part: whether the rows, which may have changed since, survive the changes of
/// type that are still to come. An engine would round them without a word.
DataReport check_conversions(Connection& db, const Header& header, std::string_view file);

/// Only what the file's rebuilds would lose, whatever the rows.
std::vector<Diagnostic> check_rebuilds(Connection& db, const Header& header, std::string_view file);

}  // namespace varve
