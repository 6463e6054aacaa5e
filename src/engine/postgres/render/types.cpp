#include <fmt/core.h>

#include <algorithm>

#include "base/values.hpp"
#include "engine/postgres/render/postgres.hpp"
#include "schema/physical_names.hpp"

namespace varve::postgres {
namespace {

std::string default_sql(const LogicalColumn& column) {
  const auto& [kind, value] = column.default_value;
  if (kind == DefaultValue::Kind::text) return kDdl.text(value);
  if (kind == DefaultValue::Kind::boolean) return value == "1" ? "true" : "false";
  const bool in_utc = kind == DefaultValue::Kind::utc_clock && column.type.kind != TypeKind::timestamptz;
  return in_utc ? "(now() AT TIME ZONE 'utc')" : value;
}

}  // namespace

Table PostgresRules::physical_form(const LogicalTable& logical) const {
  Table table = lower_table(Dialect::postgres, logical);
  if (!table.primary_key.columns.empty()) table.primary_key.name = capped_name(table.name + "_pkey");
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    Column& column = table.columns[i];
    if (column.type.kind == TypeKind::enumeration)
      column.type.name = capped_name(table.name + "_" + column.name + "_type");
    if (!column.auto_increment) column.default_sql = default_sql(logical.columns[i]);
  }
  return table;
}

std::string PostgresRules::type_sql(const ColumnType& type) const {
  switch (type.kind) {
    case TypeKind::string:
      return fmt::format("varchar({})", type.size);
    case TypeKind::decimal:
      return fmt::format("decimal({},{})", type.size, type.scale);
    case TypeKind::real:
      return "real";
    case TypeKind::double_precision:
      return "double precision";
    case TypeKind::datetime:
      return "timestamp";
    case TypeKind::json:
      return "jsonb";
    case TypeKind::enumeration:
      return kDdl.name(type.name);
    case TypeKind::other:
      return type.name;
    default:
      return std::string(name_of(type.kind));
  }
}

void add_enum_values(Script& script, const std::string& identity, const std::vector<std::string>& before,
                     const std::vector<std::string>& after) {
  const auto is_old = [&](const std::string& value) { return contains(before, value); };
  for (auto value = after.begin(); value != after.end(); ++value) {
    if (is_old(*value)) continue;
    const auto next = std::find_if(value, after.end(), is_old);
    script.add(phrase({"ALTER", identity, "ADD VALUE", kDdl.text(*value),
                       next == after.end() ? "" : "BEFORE " + kDdl.text(*next)}));
  }
}

std::string create_enum(const std::string& name, const std::vector<std::string>& values) {
  return phrase({"CREATE TYPE", kDdl.name(name), "AS ENUM", kDdl.texts(values)});
}

}  // namespace varve::postgres
