#include "engine/common/lowering.hpp"

#include <algorithm>
#include <optional>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/common/ddl.hpp"
#include "schema/physical_names.hpp"
#include "sql/expression.hpp"

namespace varve {
namespace {

using Kind = DefaultValue::Kind;

constexpr int kDefaultLength = 255;
constexpr int kDefaultPrecision = 10;
constexpr int kDefaultScale = 2;

std::optional<DefaultValue> as_clock(const std::string& word) {
  if (word == "UTC_TIMESTAMP") return DefaultValue{Kind::utc_clock, "CURRENT_TIMESTAMP"};
  if (word == "NOW()") return DefaultValue{Kind::clock, "CURRENT_TIMESTAMP"};
  if (word == "CURRENT_TIMESTAMP" || word == "CURRENT_DATE" || word == "CURRENT_TIME")
    return DefaultValue{Kind::clock, word};
  return std::nullopt;
}

std::optional<DefaultValue> as_boolean(const std::string& word) {
  if (word == "TRUE" || word == "1") return DefaultValue{Kind::boolean, "1"};
  if (word == "FALSE" || word == "0") return DefaultValue{Kind::boolean, "0"};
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

PrimaryKey lower_primary_key(const PlanTable& plan) {
  if (!plan.composite_key.empty()) return {.columns = plan.composite_key};
  PrimaryKey key;
  for (const PlanColumn& column : plan.columns) {
    if (column.is_primary_key) key.columns.push_back(column.name);
  }
  return key;
}

}  // namespace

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
  if (holds_words) return {Kind::text, value};
  if (word == "NULL") return {};
  if (const auto boolean = as_boolean(word))
    return {type.kind == TypeKind::boolean ? Kind::boolean : Kind::number, boolean->value};
  return {kind == Literal::Kind::number ? Kind::number : Kind::text, value};
}

Table lower_table(Dialect dialect, const PlanTable& plan) {
  Table table{.name = plan.name, .primary_key = lower_primary_key(plan)};
  table.columns.reserve(plan.columns.size());
  for (const PlanColumn& column : plan.columns) {
    const bool counts = column.type == TypeKind::integer || column.type == TypeKind::bigint;
    table.columns.push_back(
        {.name = column.name,
         .type = lower_type(column),
         .nullable = column.is_nullable && !column.is_primary_key,
         .auto_increment = counts && column.is_primary_key && table.primary_key.columns.size() == 1});
    if (const auto& to = column.references) {
      table.foreign_keys.push_back({.name = capped_name(plan.name + "_" + column.name + "_fk"),
                                    .columns = {column.name},
                                    .target = to->table,
                                    .target_columns = {to->column},
                                    .on_delete = lower_action(to->on_delete),
                                    .on_update = lower_action(to->on_update)});
    }
  }
  for (const PlanIndex& declared : plan.indexes) {
    Index index{.name = index_name(plan.name, declared.name),
                .parts = declared.parts,
                .unique = declared.unique,
                .where = bare(dialect, declared.where)};
    for (IndexPart& part : index.parts) part.expression = bare(dialect, part.expression);
    if (!contains(table.indexes, index)) table.indexes.push_back(std::move(index));
  }
  for (const Check& check : plan.checks)
    table.checks.push_back({index_name(plan.name, check.name), bare(dialect, check.expression)});
  return table;
}

}  // namespace varve
