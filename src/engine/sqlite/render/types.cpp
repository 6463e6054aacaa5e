#include <fmt/core.h>

#include <cstdint>

#include "base/text.hpp"
#include "engine/sqlite/render/sqlite.hpp"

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

std::string loses_digits(const std::string& value) {
  return fmt::format("typeof({0}) = 'real' AND CAST(CAST({0} AS TEXT) AS REAL) <> {0}", value);
}

// Whether the text is how SQLite prints the number, but for zeros that end a fraction.
std::string spells_integer(const std::string& text) {
  return fmt::format("CAST(CAST({0} AS INTEGER) AS TEXT) = +{0} COLLATE BINARY", text);
}

std::string spells_real(const std::string& text) {
  return fmt::format(
      "CAST(CAST({0} AS REAL) AS TEXT) COLLATE BINARY IN ({0}, CASE WHEN {0} GLOB '*.[0-9]*' AND {0} NOT "
      "GLOB '*[eE]*'\n"
      "    THEN rtrim({0}, '0') || CASE WHEN rtrim({0}, '0') GLOB '*.' THEN '0' ELSE '' END ELSE '' END)",
      text);
}

}  // namespace

Table SqliteRules::physical_form(const LogicalTable& logical) const {
  Table table = lower_table(Dialect::sqlite, logical);
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    Column& column = table.columns[i];
    column.type = physical_type(column);
    const DefaultValue& value = logical.columns[i].default_value;
    if (column.auto_increment) continue;
    column.default_sql = value.kind == DefaultValue::Kind::text ? kDdl.text(value.value) : value.value;
  }
  // Only a rebuild can rename a constraint, so none has its table's name in its own.
  for (ForeignKey& key : table.foreign_keys) key.name.clear();
  for (std::size_t i = 0; i < table.checks.size(); ++i) table.checks[i].name = logical.checks[i].name;
  return table;
}

std::string SqliteRules::type_sql(const ColumnType& type) const {
  if (type.kind == TypeKind::other) return type.name;
  if (type.kind == TypeKind::integer) return "INTEGER";
  return type.kind == TypeKind::real ? "REAL" : "TEXT";
}

// Both must have integer, text or real affinity, and the same one.
bool SqliteRules::stores_alike(const ColumnType& a, const ColumnType& b) const {
  const Affinity affinity = affinity_of(a);
  return affinity != Affinity::none && affinity != Affinity::numeric && affinity == affinity_of(b);
}

std::string SqliteRules::misfit_condition(const AlterColumn& change, const std::string& value) const {
  const ColumnType& after = change.after.type;
  if (after.kind == TypeKind::enumeration) {
    if (!may_misfit(change)) return "";
    return fmt::format("CAST({0} AS TEXT) COLLATE BINARY NOT IN {1} OR ({2})", value,
                       kDdl.accepted_values(change), loses_digits(value));
  }
  const Affinity to = affinity_of(after);
  if (to == affinity_of(change.before.type) || to == Affinity::none) return "";
  if (to == Affinity::text) return loses_digits(value);

  // A comparison with a CAST gives the value the same affinity as storing it would.
  const bool whole = to == Affinity::integer;
  const std::string rounds = to == Affinity::numeric
                                 ? "0"
                                 : fmt::format("CAST({0} AS {1}) <> {0}", value, whole ? "INTEGER" : "REAL");
  std::string kept = spells_integer(value);
  if (to == Affinity::real) kept += fmt::format(" AND CAST({0} AS REAL) = CAST({0} AS INTEGER)", value);
  if (!whole) kept += " OR " + spells_real(value);
  if (to == Affinity::numeric) kept += fmt::format(" OR CAST({0} AS NUMERIC) <> {0}", value);
  return fmt::format("CASE typeof({}) WHEN 'null' THEN 0 WHEN 'text' THEN NOT ({}) ELSE {} END", value, kept,
                     rounds);
}

}  // namespace varve::sqlite
