#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/hints.hpp"
#include "schema/schema.hpp"
#include "varve/diagnostic.hpp"

namespace varve {

/// Where a table is declared. This lives beside the schema, so moving a line is never a schema change.
struct Origin {
  std::string file;
  std::uint32_t line = 0;
  /// A column, index or check, by its declared name. The first of a name counts.
  struct Member {
    std::string name;
    std::uint32_t line = 0;
    std::string file;  ///< Empty for that of its table.
  };
  std::vector<Member> members;
};
using Origins = std::map<std::string, Origin, std::less<>>;

/// The declaration of `member`, else of its table, else nothing.
std::optional<Location> declared_at(const Origins& origins, std::string_view table,
                                    const std::string& member = {});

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
