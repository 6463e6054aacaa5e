#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "diagram/diagram.hpp"

namespace varve {
namespace {

std::string list_table(const TableOutline& table) {
  std::size_t name_width = 0;
  std::size_t type_width = 0;
  for (const ColumnOutline& column : table.columns) {
    name_width = std::max(name_width, character_count(column.name));
    type_width = std::max(type_width, column.type.size());
  }
  std::string text = table.name;
  if (!table.kind.empty())
    text +=
        fmt::format(" ({}{}{})", table.kind, table.sources.empty() ? "" : " of ", join(table.sources, ", "));
  text += "\n";
  for (const ColumnOutline& column : table.columns) {
    const std::string line =
        fmt::format("{:{}}  {:{}}  {}", column.name, name_width, column.type, type_width, column.remarks);
    text += fmt::format("  {}\n", trim(line));
  }
  for (const ConstraintOutline& index : table.indexes)
    text += fmt::format("  index {}: {}\n", index.name, index.definition);
  for (const ConstraintOutline& check : table.checks)
    text += fmt::format("  check {}: {}\n", check.name, check.definition);
  for (const ConstraintOutline& each : table.attachments)
    text += fmt::format("  {} {}\n", each.definition, each.name);
  return text;
}

}  // namespace

std::string to_listing(const std::vector<TableOutline>& tables) { return join(tables, "\n", list_table); }

}  // namespace varve
