#pragma once

// Queries that find the live rows which a generated file would fail on, before it changes anything.

#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.hpp"
#include "engine/session/connection.hpp"
#include "history/header.hpp"

namespace varve {

enum class Direction : unsigned char { forward, back };

struct DataReport {
  std::vector<Diagnostic> problems;   ///< Rows that the file would fail on or change.
  std::vector<std::string> unjudged;  ///< What could not be checked and why, a line each.
};

/// Holds a file's changes against the rows of the database, which must not have run any of that file yet. It
/// sends nothing for a file that only creates tables. Call it outside a transaction or inside a healthy one:
/// either is left as it was.
///
/// `not_yet_run` is for a dry run: the changes of the pending files before this one.
DataReport check_data(Connection& db, const Header& header, std::string_view file,
                      const Changes& not_yet_run = {}, Direction direction = Direction::forward);

/// For a file that has run in part: whether the rows, which may have changed since, survive the changes of
/// type that are still to come. An engine would round them without a word.
DataReport check_conversions(Connection& db, const Header& header, std::string_view file);

}  // namespace varve
