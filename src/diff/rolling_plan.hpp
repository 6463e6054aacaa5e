#pragma once

// Which of some changes need more than the right moment, if two releases are to go on working.

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/common/rolling_rules.hpp"
#include "schema/dialect.hpp"

namespace varve {

struct RollingPlan {
  std::vector<Twin> renames;
  std::vector<Twin> widenings;   ///< The old release can live with these, so they come before the deploy.
  std::vector<Twin> narrowings;  ///< Every other change of a type that takes a rewrite.
  std::vector<FillColumn> fills;
  std::set<std::string> late_views;  ///< These keep their old definition until after the deploy.

  /// The rename to or from the column, or null.
  [[nodiscard]] const Twin* rename_of(const std::string& table, const std::string& column) const;
};

/// Whether the changes only add what no running code can stumble over.
bool only_adds(const Changes& changes);

/// `changes` lead from `real` to `target`, and rename no table. `may_fire_triggers` tells of a table whether
/// its own triggers may see each row updated. Throws `cannot-roll`.
RollingPlan plan_rolling(Dialect dialect, const Schema& real, const Schema& target, const Changes& changes,
                         const std::function<bool(const std::string&)>& may_fire_triggers);

using ViewColumns = std::map<std::string, std::vector<std::string>>;
/// Those that lose a column. Throws `cannot-roll` for one that gains another.
std::set<std::string> views_that_shrink(const ViewColumns& before, const ViewColumns& after);

[[noreturn]] void refuse_rolling(const std::string& subject, const std::string& reason,
                                 std::string hint = {});

}  // namespace varve
