#pragma once

// Holding what a file expects against a live schema.

#include <optional>
#include <string>
#include <vector>

#include "history/header.hpp"
#include "schema/dialect.hpp"

namespace varve {

/// A part that a file would touch, and that is not as the file expects.
struct Mismatch {
  Impact impact = Impact::remake;
  std::string table;
  std::optional<Definition> expected;  ///< Nothing when only the database has it.
  std::optional<Definition> found;     ///< Nothing when the database lacks it.
  std::string harm;                    ///< As in `AffectedPart`.
  /// What the file would do to a live column of another type than it expects.
  std::optional<AlterColumn> conversion;

  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): a mismatch has at least one of the two.
  [[nodiscard]] const Definition& definition() const { return found ? *found : expected.value(); }
  /// `table.name`, or whichever of the two it has.
  [[nodiscard]] std::string subject() const;
};

/// For a file that has not begun. `not_yet_run` holds the changes of any pending files before it. Whatever
/// only running those would tell is passed over.
std::vector<Mismatch> mismatches(Dialect dialect, const Header& header, Schema live,
                                 const Changes& not_yet_run = {});

/// For a file that has run in part, so that each part may be as it was, as it will be, or on its way there.
std::vector<Mismatch> mismatches_on_resuming(Dialect dialect, const Header& header, Schema live);

/// Creates again the triggers, policies, comments and grants that went with what the file dropped.
Changes restoration_of(const Header& header, const Schema& live);

/// What a rollback expects, which is what the changes in a header say that the file left. Its SQL is rendered
/// from `live`, so whatever it makes again is right as it is.
Expectations expectations_of_reversal(Dialect dialect, const Changes& reversal, const Schema& live,
                                      const std::vector<Rebuild>& rebuilds,
                                      const std::vector<Object>& remade);

}  // namespace varve
