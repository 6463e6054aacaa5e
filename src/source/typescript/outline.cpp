#include <fmt/core.h>

#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "source/typescript/model_plan.hpp"
#include "source/typescript/plan.hpp"

namespace varve {
namespace {

std::string default_label(const PlanColumn& column) {
  const std::optional<Literal>& initial = column.default_value;
  if (!initial || initial->kind == Literal::Kind::null) return "";
  return initial->kind == Literal::Kind::text ? json_quote(initial->value) : initial->value;
}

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

std::string index_label(const Index& index) {
  const std::string parts =
      join(index.parts, ", ", [](const IndexPart& part) { return part.column + part.expression; });
  return fmt::format("{}({}){}{}", index.unique ? "unique " : "", parts, index.where.empty() ? "" : " where ",
                     index.where);
}

std::vector<TableOutline> outline_of(const Plan& plan) {
  std::vector<TableOutline> tables;
  for (const PlanTable& table : plan.tables) {
    TableOutline& outline = tables.emplace_back(TableOutline{.name = table.name});
    for (const PlanColumn& column : table.columns) {
      outline.columns.push_back({.name = column.name,
                                 .type = type_label(column),
                                 .remarks = remarks_on(column),
                                 .parent = column.references ? column.references->table : "",
                                 .is_key = column.is_primary_key,
                                 .is_unique = column.is_unique,
                                 .is_nullable = column.is_nullable});
    }
    for (const Index& index : table.indexes) outline.indexes.push_back({index.name, index_label(index)});
    for (const Check& check : table.checks) outline.checks.push_back({check.name, check.expression});
  }
  return tables;
}

}  // namespace

std::vector<TableOutline> ModelPlan::outline() const { return outline_of(*plan_); }

std::vector<TableOutline> outline_of_snapshot(const FileText& snapshot) {
  return outline_of(parse_snapshot(snapshot.text, snapshot.name));
}

}  // namespace varve
