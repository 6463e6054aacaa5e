#include "engine/session/catalog.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace varve {

bool is_bookkeeping(std::string_view table) { return table == "migrations" || table.starts_with("varve_"); }

const std::string& field(const Row& row, std::size_t index) {
  static const std::string kNull;
  const std::optional<std::string>& value = row.at(index);
  return value ? *value : kNull;
}

void sort_members(Schema& schema) {
  for (auto& [name, table] : schema.tables) {
    std::ranges::sort(table.indexes, [](const Index& a, const Index& b) {
      return a.name == b.name ? columns_of(a) < columns_of(b) : a.name < b.name;
    });
    std::ranges::sort(table.foreign_keys, {},
                      [](const ForeignKey& key) { return std::tie(key.name, key.columns, key.target); });
    std::ranges::sort(table.checks, {},
                      [](const Check& check) { return std::tie(check.name, check.expression); });
  }
}

std::vector<Object> in_dependency_order(std::vector<Object> objects,
                                        const std::vector<std::vector<std::size_t>>& needs) {
  std::vector<Object> ordered;
  std::vector<bool> seen(objects.size());
  const auto place = [&](const auto& self, std::size_t position) -> void {
    if (seen[position]) return;
    seen[position] = true;
    for (const std::size_t needed : needs[position]) self(self, needed);
    ordered.push_back(std::move(objects[position]));
  };
  for (std::size_t position = 0; position < objects.size(); ++position) place(place, position);
  return ordered;
}

}  // namespace varve
