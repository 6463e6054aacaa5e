#include "diagram/listing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/json_writer.hpp"
#include "base/text.hpp"

namespace varve {
namespace {

std::string default_label(const PlanColumn& column) {
  const std::optional<Literal>& initial = column.default_value;
  if (!initial || initial->kind == Literal::Kind::null) return "";
  return initial->kind == Literal::Kind::text ? json_quote(initial->value) : initial->value;
}

std::string list_table(const PlanTable& table) {
  std::size_t name_width = 0;
  std::size_t type_width = 0;
  for (const PlanColumn& column : table.columns) {
    name_width = std::max(name_width, character_count(column.name));
    type_width = std::max(type_width, type_label(column).size());
  }
  std::string text = table.name + "\n";
  for (const PlanColumn& column : table.columns) {
    const std::string line = fmt::format("{:{}}  {:{}}  {}", column.name, name_width, type_label(column),
                                         type_width, remarks_on(column));
    text += fmt::format("  {}\n", trim(line));
  }
  for (const PlanIndex& index : table.indexes)
    text += fmt::format("  index {}: {}\n", index.name, index_label(index));
  for (const Check& check : table.checks)
    text += fmt::format("  check {}: {}\n", check.name, check.expression);
  return text;
}

}  // namespace

std::string type_label(const PlanColumn& column) {
  if (column.max_length) return fmt::format("{}({})", name_of(column.type), *column.max_length);
  if (!column.precision && !column.scale) return std::string(name_of(column.type));
  return fmt::format("{}({},{})", name_of(column.type), column.precision.value_or(10),
                     column.scale.value_or(2));
}

std::string remarks_on(const PlanColumn& column) {
  std::vector<std::string> remarks;
  if (column.is_primary_key) remarks.emplace_back("primary key");
  if (!column.is_primary_key && !column.is_nullable) remarks.emplace_back("required");
  if (!column.enum_values.empty()) remarks.push_back(join(column.enum_values, " | ", json_quote));
  if (const std::string initial = default_label(column); !initial.empty())
    remarks.push_back("default " + initial);
  if (const auto& target = column.references) {
    remarks.push_back(fmt::format("refers to {}.{}", target->table, target->column));
    if (!target->on_delete.empty()) remarks.push_back("on delete " + target->on_delete);
    if (!target->on_update.empty()) remarks.push_back("on update " + target->on_update);
  }
  return join(remarks, ", ");
}

std::string index_label(const PlanIndex& index) {
  const std::string parts =
      join(index.parts, ", ", [](const IndexPart& part) { return part.column + part.expression; });
  return fmt::format("{}({}){}{}", index.unique ? "unique " : "", parts, index.where.empty() ? "" : " where ",
                     index.where);
}

std::string to_listing(const Plan& plan) { return join(plan.tables, "\n", list_table); }

}  // namespace varve
