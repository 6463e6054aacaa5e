#pragma once

// What two schemas cannot tell by themselves: which things are the same, and where values come from.

#include <map>
#include <set>
#include <string>
#include <utility>

#include "schema/change.hpp"

namespace varve {

struct ColumnHint {
  std::string renamed_from;
  std::string backfill;
  std::map<std::string, std::string> renamed_values;
  std::set<std::pair<std::string, std::string>> moves_made;  ///< Value renames that a migration has made.
  bool moves_are_due = false;  ///< Whether all of `renamed_values` is known to be still to do.
  bool operator==(const ColumnHint&) const = default;
};

/// Makes one mapping of values out of two that are applied in turn.
void add_moves(std::map<std::string, std::string>& moves, const std::map<std::string, std::string>& later);

/// Keyed by the names that things end up with.
struct Hints {
  std::map<std::string, std::string> tables_renamed_from;
  std::map<std::pair<std::string, std::string>, ColumnHint> columns;

  /// Takes over what a change that was made earlier says, as when history is squashed.
  void add(const Change& change);
};

}  // namespace varve
