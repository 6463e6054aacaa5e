// From Stacks' plan to varve's own values.

#include <algorithm>
#include <optional>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/common/ddl.hpp"
#include "engine/rules/rules.hpp"
#include "schema/physical_names.hpp"
#include "source/typescript/plan.hpp"

namespace varve {
namespace {

constexpr int kDefaultLength = 255;
constexpr int kDefaultPrecision = 10;
constexpr int kDefaultScale = 2;

std::optional<DefaultValue> as_clock(const std::string& word) {
  if (word == "UTC_TIMESTAMP") return DefaultValue{DefaultValue::Kind::utc_clock, "CURRENT_TIMESTAMP"};
  if (word == "NOW()") return DefaultValue{DefaultValue::Kind::clock, "CURRENT_TIMESTAMP"};
  if (word == "CURRENT_TIMESTAMP" || word == "CURRENT_DATE" || word == "CURRENT_TIME")
    return DefaultValue{DefaultValue::Kind::clock, word};
  return std::nullopt;
}

std::optional<DefaultValue> as_boolean(const std::string& word) {
  if (word == "TRUE" || word == "1") return DefaultValue{DefaultValue::Kind::boolean, "1"};
  if (word == "FALSE" || word == "0") return DefaultValue{DefaultValue::Kind::boolean, "0"};
  return std::nullopt;
}

ColumnType lower_type(const PlanColumn& column) {
  ColumnType type{.kind = column.type};
  if (type.kind == TypeKind::string) type.size = column.max_length.value_or(kDefaultLength);
  if (type.kind == TypeKind::decimal) {
    type.size = column.precision.value_or(kDefaultPrecision);
    type.scale = column.scale.value_or(std::min(kDefaultScale, type.size));
  }
  if (type.kind != TypeKind::enumeration) return type;
  for (const std::string& value : column.enum_values) {
    if (!contains(type.values, value)) type.values.push_back(value);
  }
  return type.values.empty() ? ColumnType{.kind = TypeKind::text} : type;
}

std::string lower_action(const std::string& action) {
  const std::string words = upper(trim(action));
  return words == "NO ACTION" ? "" : words;
}

/// What a model means by its default, given the column's type.
DefaultValue default_of(const PlanColumn& column) {
  if (!column.default_value || column.default_value->kind == Literal::Kind::null) return {};
  const auto& [kind, value] = *column.default_value;
  const ColumnType type{.kind = column.type};
  const std::string word = upper(value);
  const bool holds_words = is_textual(type) || type.kind == TypeKind::json;

  // Where any word is a possible value, only one in capitals is taken for a keyword.
  if (kind == Literal::Kind::text && type.kind != TypeKind::enumeration) {
    if (const auto clock = as_clock(holds_words ? value : word)) return *clock;
  }
  if (holds_words) return {DefaultValue::Kind::text, value};
  if (word == "NULL") return {};
  if (const auto boolean = as_boolean(word))
    return {type.kind == TypeKind::boolean ? DefaultValue::Kind::boolean : DefaultValue::Kind::number,
            boolean->value};
  return {kind == Literal::Kind::number ? DefaultValue::Kind::number : DefaultValue::Kind::text, value};
}

std::vector<std::string> primary_key_of(const PlanTable& plan) {
  if (!plan.composite_key.empty()) return plan.composite_key;
  std::vector<std::string> key;
  for (const PlanColumn& column : plan.columns) {
    if (column.is_primary_key) key.push_back(column.name);
  }
  return key;
}

LogicalTable logical_form(const PlanTable& plan) {
  LogicalTable table{
      .name = plan.name, .primary_key = primary_key_of(plan), .indexes = plan.indexes, .checks = plan.checks};
  table.columns.reserve(plan.columns.size());
  for (const PlanColumn& column : plan.columns) {
    const bool is_integer = column.type == TypeKind::integer || column.type == TypeKind::bigint;
    table.columns.push_back(
        {.name = column.name,
         .type = lower_type(column),
         .nullable = column.is_nullable && !column.is_primary_key,
         .auto_increment = is_integer && column.is_primary_key && table.primary_key.size() == 1,
         .default_value = default_of(column)});
    if (const auto& to = column.references) {
      table.foreign_keys.push_back({.columns = {column.name},
                                    .target = to->table,
                                    .target_columns = {to->column},
                                    .on_delete = lower_action(to->on_delete),
                                    .on_update = lower_action(to->on_update)});
    }
  }
  return table;
}

void add_hints(Hints& hints, const PlanTable& table) {
  if (!table.renamed_from.empty()) hints.tables_renamed_from[table.name] = table.renamed_from;
  for (const PlanColumn& column : table.columns) {
    if (column.renamed_from.empty() && column.backfill.empty() && column.renamed_values.empty()) continue;
    hints.columns[{table.name, column.name}] = {column.renamed_from, column.backfill, column.renamed_values};
  }
}

/// A unique index keeps its meaning on every engine, so only the others are widened.
void note_widened_indexes(Desired& desired, const PlanTable& table) {
  for (const Index& index : table.indexes) {
    if (index.unique || index.where.empty()) continue;
    desired.widened_indexes.push_back({table.name, index_name(table.name, index.name),
                                       declared_at(desired.origins, table.name, index.name)});
  }
}

}  // namespace

Table physical_form(Dialect dialect, const PlanTable& table) {
  return rules_of(dialect).physical_form(logical_form(table));
}

Desired to_desired(const Plan& plan, Origins origins) {
  Desired desired{.origins = std::move(origins)};
  for (const PlanTable& table : plan.tables) {
    add_table(desired.schema, physical_form(plan.dialect, table));
    desired.order.push_back(table.name);
    add_hints(desired.hints, table);
    if (!capabilities_of(plan.dialect).partial_indexes) note_widened_indexes(desired, table);
  }
  return desired;
}

}  // namespace varve
