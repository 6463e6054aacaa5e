#pragma once

#include <optional>
#include <string>
#include <vector>

#include "schema/hints.hpp"
#include "schema/origins.hpp"
#include "schema/schema.hpp"

namespace varve {

/// An index that was declared with a predicate, and that covers every row because the engine has none.
struct WidenedIndex {
  std::string table;
  std::string name;
  std::optional<Location> location;
};

/// What a source asks the database to be.
struct Desired {
  Schema schema;
  std::vector<std::string> order;  ///< The tables, as they are declared. New files follow it.
  Hints hints;
  Origins origins;
  std::vector<WidenedIndex> widened_indexes;
};

/// What is remembered of a `Desired` once migrations have been generated from it.
struct RecordedSchema {
  Schema schema;
  std::vector<std::string> order;  ///< Names each table once.

  /// Puts the table last, or in the place of the one that has its name.
  void add(Table table);
  bool operator==(const RecordedSchema&) const = default;
};

}  // namespace varve
