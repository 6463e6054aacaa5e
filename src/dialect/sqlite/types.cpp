#include <fmt/core.h>

#include "dialect/sqlite/sqlite.hpp"
#include "sql/lowering.hpp"

namespace varve::sqlite {
namespace {

ColumnType physical_type(const Column& column) {
  switch (column.type.kind) {
    case TypeKind::enumeration:
      return column.type;
    case TypeKind::boolean:
    case TypeKind::integer:
    case TypeKind::bigint:
      return {.kind = TypeKind::integer};
    case TypeKind::real:
    case TypeKind::double_precision:
    case TypeKind::decimal:
      return {.kind = column.name.ends_with("_id") ? TypeKind::integer : TypeKind::real};
    default:
      return {.kind = TypeKind::text};
  }
}

}  // namespace

Table physical_form(const PlanTable& plan) {
  Table table = lower_table(Dialect::sqlite, plan);
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    Column& column = table.columns[i];
    column.type = physical_type(column);
    const DefaultValue value = default_of(plan.columns[i]);
    if (column.auto_increment) continue;
    column.default_sql = value.kind == DefaultValue::Kind::text ? kDdl.text(value.value) : value.value;
  }
  // Only a rebuild can rename a constraint, so none has its table's name in its own.
  for (ForeignKey& key : table.foreign_keys) key.name.clear();
  for (std::size_t i = 0; i < table.checks.size(); ++i) table.checks[i].name = plan.checks[i].name;
  return table;
}

std::string type_sql(const ColumnType& type) {
  if (type.kind == TypeKind::other) return type.name;
  if (type.kind == TypeKind::integer) return "INTEGER";
  return type.kind == TypeKind::real ? "REAL" : "TEXT";
}

// A comparison with a CAST gives the value the same affinity as storing it would.
std::string misfit_condition(const AlterColumn& change, const std::string& value) {
  if (!may_misfit(change)) return "";
  switch (change.after.type.kind) {
    case TypeKind::enumeration:
      return fmt::format("CAST({} AS TEXT) NOT IN {}", value, kDdl.accepted_values(change));
    case TypeKind::integer:
    case TypeKind::real:
      return fmt::format("CAST({0} AS {1}) <> {0}", value, type_sql(change.after.type));
    case TypeKind::text:
      return fmt::format("typeof({0}) = 'real' AND CAST(CAST({0} AS TEXT) AS REAL) <> {0}", value);
    default:
      return "";
  }
}

}  // namespace varve::sqlite
