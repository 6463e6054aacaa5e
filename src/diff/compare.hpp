#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "diff/likeness.hpp"

namespace varve {

/// One way in which a schema is not as expected.
struct Difference {
  enum class Kind : std::uint8_t { missing, extra, differs };
  enum class Part : std::uint8_t { table, column, primary_key, index, foreign_key, check, object };

  Kind kind = Kind::differs;
  Part part = Part::table;
  std::string table;   ///< Empty for an object.
  std::string name;    ///< Of a foreign key, its columns. Of an object, its kind and its name.
  std::string aspect;  ///< What differs: `type`, `nullability`, `default` and so on.

  /// Such as "column users.name differs in type". The state stores these, so the wording is a format.
  [[nodiscard]] std::string key() const;
  bool operator==(const Difference&) const = default;
};

/// Column order does not count, and an index or constraint may have another name unless the comparison
/// is exact.
std::vector<Difference> differences(const Schema& actual, const Schema& expected, Likeness like);
std::vector<Difference> differences(const Table& actual, const Table& expected, Likeness like);

/// Where `actual` falls short of the tables of `expected`. What it has beyond them does not count.
std::vector<Difference> shortfalls(const Schema& actual, const Schema& expected, Likeness like);

}  // namespace varve
