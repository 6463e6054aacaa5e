#include "schema/plan.hpp"

#include "base/values.hpp"

namespace varve {

std::optional<Location> declared_at(const Origins& origins, std::string_view table,
                                    const std::string& member) {
  const Origin* origin = find_in(origins, table);
  if (origin == nullptr) return std::nullopt;
  const std::uint32_t* line = find_in(origin->lines, member);
  return Location{.file = origin->file, .line = line != nullptr ? *line : origin->line};
}

}  // namespace varve
