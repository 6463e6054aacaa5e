#include <fmt/core.h>

#include "dialect/postgres/postgres.hpp"
#include "schema/physical_names.hpp"
#include "sql/lowering.hpp"

namespace varve::postgres {
namespace {

constexpr std::string_view kInteger = R"('^\s*[-+]?\d+\s*$')";
constexpr std::string_view kNumber = R"('^\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*$')";
constexpr std::string_view kDate = R"('^\d{4}-\d\d-\d\d$')";
// An offset is left out: a cast to `timestamp` would ignore it.
constexpr std::string_view kTimestamp = R"('^\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d{1,6})?)?Z?)?$')";

std::string default_sql(const PlanColumn& column) {
  const auto [kind, value] = default_of(column);
  if (kind == DefaultValue::Kind::text) return kDdl.text(value);
  if (kind == DefaultValue::Kind::boolean) return value == "1" ? "true" : "false";
  const bool in_utc = kind == DefaultValue::Kind::utc_clock && column.type != TypeKind::timestamptz;
  return in_utc ? "(now() AT TIME ZONE 'utc')" : value;
}

bool is_float(const ColumnType& type) {
  return type.kind == TypeKind::real || type.kind == TypeKind::double_precision;
}
bool is_time(const ColumnType& type) {
  return type.kind >= TypeKind::date && type.kind <= TypeKind::timestamptz;
}

std::string misfit_as_number(const AlterColumn& change, const std::string& text) {
  const ColumnType& to = change.after.type;
  const std::string exact = text + "::numeric";
  std::string misfit = is_float(to) ? fmt::format("{0}::{1}::text::numeric <> {0}", exact, type_sql(to))
                                    : misfit_number(to, exact);
  if (is_numeric(change.before.type)) return misfit;
  const bool whole = to.kind == TypeKind::integer || to.kind == TypeKind::bigint;
  return fmt::format("CASE WHEN {} ~ {} THEN {} ELSE true END", text, whole ? kInteger : kNumber, misfit);
}

std::string in_utc(const ColumnType& from, const std::string& value) {
  return from.kind == TypeKind::timestamptz ? fmt::format("({} AT TIME ZONE 'UTC')", value) : value;
}

}  // namespace

Table physical_form(const PlanTable& plan) {
  Table table = lower_table(Dialect::postgres, plan);
  if (!table.primary_key.columns.empty()) table.primary_key.name = capped_name(table.name + "_pkey");
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    Column& column = table.columns[i];
    if (column.type.kind == TypeKind::enumeration)
      column.type.name = capped_name(table.name + "_" + column.name + "_type");
    if (!column.auto_increment) column.default_sql = default_sql(plan.columns[i]);
  }
  return table;
}

std::string type_sql(const ColumnType& type) {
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

std::string create_enum(const std::string& name, const std::vector<std::string>& values) {
  return phrase({"CREATE TYPE", kDdl.name(name), "AS ENUM", kDdl.texts(values)});
}

std::string misfit_condition(const AlterColumn& change, const std::string& value) {
  const ColumnType& from = change.before.type;
  const ColumnType& to = change.after.type;
  if (!may_misfit(change) || (from.kind == TypeKind::boolean && is_numeric(to))) return "";
  const std::string text = enclosed(value) + "::text";
  if (is_numeric(to)) return misfit_as_number(change, text);
  switch (to.kind) {
    case TypeKind::enumeration:
      return phrase({text, "NOT IN", kDdl.accepted_values(change)});
    case TypeKind::string:
      return fmt::format("char_length({}) > {}", text, to.size);
    case TypeKind::boolean:
      if (is_numeric(from)) return value + " NOT IN (0, 1)";
      return fmt::format("lower({}) NOT IN ('0', '1', 'f', 't', 'false', 'true', 'no', 'yes', 'off', 'on')",
                         text);
    case TypeKind::date:
      return is_time(from) ? fmt::format("{0} <> {0}::date", in_utc(from, value))
                           : phrase({text, "!~", kDate});
    case TypeKind::datetime:
      return is_time(from) ? "" : phrase({text, "!~", kTimestamp});
    default:
      return "";
  }
}

std::string conversion(const AlterColumn& change) {
  const ColumnType& from = change.before.type;
  const ColumnType& to = change.after.type;
  const std::string column = kDdl.name(change.before.name);
  // An explicit cast would cut text that is too long, where an assignment fails.
  if (to.kind == TypeKind::string || to.kind == TypeKind::text) return "";
  if (from.kind == TypeKind::boolean && is_numeric(to)) return column + "::integer";
  if (is_numeric(from) && to.kind == TypeKind::boolean) return column + " <> 0";
  // Through text a float keeps the digits that it shows, and gains none.
  if (is_numeric(from) && is_numeric(to)) return is_float(from) ? column + "::text::numeric" : "";
  // Without a zone the result would depend on the session's.
  if (is_time(from) && to.kind == TypeKind::timestamptz) return column + "::timestamp AT TIME ZONE 'UTC'";
  if (is_time(from) && is_time(to)) return in_utc(from, column);
  const std::string text = kDdl.renamed(change, column + "::text");
  return (change.renamed_values.empty() ? text : enclosed(text)) + "::" + type_sql(to);
}

}  // namespace varve::postgres
