#include "schema/difference.hpp"

#include <fmt/core.h>

#include <array>

namespace varve {

std::string describe(const Difference& difference) {
  constexpr auto kParts = std::to_array<std::string_view>(
      {"table ", "column ", "primary key of ", "index ", "foreign key ", "check ", ""});
  constexpr auto kKinds = std::to_array<std::string_view>({"is missing", "is extra", "differs in "});
  const auto& [kind, part, table, name, aspect] = difference;
  return fmt::format("{}{}{}{} {}{}", kParts.at(static_cast<std::size_t>(part)), table,
                     table.empty() || name.empty() ? "" : ".", name,
                     kKinds.at(static_cast<std::size_t>(kind)), aspect);
}

}  // namespace varve
