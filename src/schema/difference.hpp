#pragma once

#include <compare>
#include <cstdint>
#include <string>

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

  auto operator<=>(const Difference&) const = default;
};

/// Such as "column users.name differs in type".
std::string describe(const Difference& difference);

}  // namespace varve
