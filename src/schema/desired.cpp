#include "schema/desired.hpp"

#include <utility>

#include "base/values.hpp"

namespace varve {

std::optional<Location> declared_at(const Origins& origins, std::string_view table,
                                    const std::string& member) {
  const Origin* origin = find_in(origins, table);
  if (origin == nullptr) return std::nullopt;
  const Origin::Member* own = find_named(origin->members, member);
  if (own != nullptr)
    return Location{.file = own->file.empty() ? origin->file : own->file, .line = own->line};
  return origin->file.empty() ? std::nullopt
                              : std::optional(Location{.file = origin->file, .line = origin->line});
}

void RecordedSchema::add(Table table) {
  if (!schema.tables.contains(table.name)) order.push_back(table.name);
  add_table(schema, std::move(table));
}

}  // namespace varve
