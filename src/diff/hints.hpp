#pragma once

// What two schemas cannot tell by themselves: which things are the same, and where values come from.

#include <map>
#include <set>
#include <string>
#include <utility>

#include "schema/change.hpp"
#include "schema/plan.hpp"

namespace varve {

struct ColumnHint {
  std::string renamed_from;
  std::string backfill;
  std::map<std::string, std::string> renamed_values;
  std::set<std::pair<std::string, std::string>> moves_made;  ///< Renames of values that the history has.
  bool moves_are_due = false;  ///< Whether `renamed_values` is known to hold no spent entry.
  bool operator==(const ColumnHint&) const = default;
};

/// Keyed by the names that things end up with.
struct Hints {
  std::map<std::string, std::string> tables_renamed_from;
  std::map<std::pair<std::string, std::string>, ColumnHint> columns;

  void add(const PlanTable& table);
  /// Takes over what a change that was made earlier says, as when history is squashed.
  void add(const Change& change);
};

/// Makes, and returns, the renames whose old name the schema has and whose new one it lacks.
Changes rename_tables(Dialect dialect, const Hints& hints, Schema& schema);
Changes rename_columns(Dialect dialect, const Hints& hints, Schema& schema);

/// The schema after both.
Schema renamed(Dialect dialect, const Hints& hints, Schema schema);

}  // namespace varve
