#include "schema/expectation.hpp"

#include "base/values.hpp"

namespace varve {

std::string_view kind_of(const Definition& definition) {
  using Words = std::string_view;
  return std::visit(Overloaded{
                        [](const Column&) -> Words { return "column"; },
                        [](const PrimaryKey&) -> Words { return "primary key"; },
                        [](const Index&) -> Words { return "index"; },
                        [](const ForeignKey&) -> Words { return "foreign key"; },
                        [](const Check&) -> Words { return "check"; },
                        [](const TableOptions&) -> Words { return "options"; },
                        [](const Object& object) { return name_of(object.kind); },
                    },
                    definition);
}

std::string_view name_of(const Definition& definition) {
  return std::visit(Overloaded{
                        [](const PrimaryKey&) { return std::string_view(); },
                        [](const TableOptions&) { return std::string_view(); },
                        [](const auto& named) { return std::string_view(named.name); },
                    },
                    definition);
}

std::vector<Definition> parts_of(const Table& table) {
  std::vector<Definition> parts(table.columns.begin(), table.columns.end());
  if (!table.primary_key.columns.empty()) parts.emplace_back(table.primary_key);
  parts.insert(parts.end(), table.indexes.begin(), table.indexes.end());
  parts.insert(parts.end(), table.foreign_keys.begin(), table.foreign_keys.end());
  parts.insert(parts.end(), table.checks.begin(), table.checks.end());
  if (!table.options.empty()) parts.emplace_back(TableOptions{table.options});
  return parts;
}

}  // namespace varve
