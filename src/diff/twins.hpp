#pragma once

// The steps by which a twin is built beside a column, and then takes its place.

#include <span>
#include <string>
#include <vector>

#include "engine/common/rolling_rules.hpp"
#include "schema/dialect.hpp"

namespace varve {

/// The form of a column that takes whatever either release writes, as far as it can be had without a rewrite.
/// It has the name of `old`.
Column loosest(Dialect dialect, const Table& table, const Column& old, const Column& wanted);

/// The twin for a column that keeps its name.
Twin spare_twin(Dialect dialect, const AlterColumn& change);

/// The twin at first. A trigger takes its default for a sign that an INSERT has not named it.
Column as_added(Dialect dialect, const Twin& twin);

/// The table with the twins' names in place of their originals', in its keys and indexes too.
Table as_if_renamed(Dialect dialect, Table table, std::span<const Twin> twins);

/// The twins' own indexes and keys.
struct MemberCopies {
  Changes additions;
  Changes removals;  ///< Of the originals'.
  Changes renames;   ///< To the names that those leave free.
};
/// `wanted` is the table as it is to be in the end.
MemberCopies copy_members(Dialect dialect, const Table& table, const Table& wanted,
                          std::span<const Twin> twins);

/// The changes by which a spare twin gets its original's name, and becomes required if it is to and is not
/// yet. The `triggers` go, and so does the original with its `members`.
Changes take_place(Dialect dialect, const Schema& schema, const Twin& twin, const Changes& members,
                   const std::vector<Object>& triggers);

Changes creation_of(const std::vector<Object>& objects);
Changes removal_of(const std::vector<Object>& objects);

}  // namespace varve
