#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/common/clauses.hpp"
#include "engine/common/ddl.hpp"
#include "engine/postgres/object_queries.hpp"
#include "engine/postgres/objects.hpp"
#include "engine/postgres/render/stable_text.hpp"
#include "engine/postgres/session.hpp"
#include "engine/postgres/table_queries.hpp"
#include "engine/session/catalog.hpp"
#include "sql/quote.hpp"

namespace varve::postgres {
namespace {

constexpr Dialect kPostgres = Dialect::postgres;

/// The catalog prints names and constants by these settings, which differ from one database to the next.
/// Compiling a query would take far longer than any of these runs.
constexpr std::string_view kSpelling =
    "SET LOCAL TimeZone = UTC; SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres; "
    "SET LOCAL extra_float_digits = 1; SET LOCAL bytea_output = hex; SET LOCAL quote_all_identifiers = off; "
    "SET LOCAL standard_conforming_strings = on; SET LOCAL jit = off";

std::vector<Row> ask(Session& db, std::string_view query, TableFilter wanted = nullptr) {
  const std::string filter =
      wanted == nullptr ? "" : "AND name = ANY (ARRAY[" + quote_texts(kPostgres, *wanted) + "]::text[])";
  return db.inspect(kSpelling, fmt::format(kScope, filter) + std::string(query));
}

std::optional<ColumnType> sized_type(std::string_view spelling) {
  Cursor sql(kPostgres, spelling);
  const bool is_string = sql.accept("character varying");
  if (!is_string && !sql.accept("numeric")) return std::nullopt;
  const std::vector<std::string_view> sizes = split(sql.parenthesized().value_or(""), ',');
  const auto size = parse_integer(sizes.front());
  if (!size || !sql.at_end()) return std::nullopt;
  return ColumnType{.kind = is_string ? TypeKind::string : TypeKind::decimal,
                    .size = static_cast<int>(*size),
                    .scale = is_string ? 0 : static_cast<int>(parse_integer(sizes.back()).value_or(0))};
}

ColumnType to_type(const std::string& spelling, const Schema& schema) {
  static constexpr std::array<std::pair<std::string_view, TypeKind>, 10> kPlain{{
      {"text", TypeKind::text},
      {"boolean", TypeKind::boolean},
      {"integer", TypeKind::integer},
      {"bigint", TypeKind::bigint},
      {"real", TypeKind::real},
      {"double precision", TypeKind::double_precision},
      {"date", TypeKind::date},
      {"timestamp without time zone", TypeKind::datetime},
      {"timestamp with time zone", TypeKind::timestamptz},
      {"jsonb", TypeKind::json},
  }};
  for (const auto& [name, kind] : kPlain) {
    if (spelling == name) return {.kind = kind};
  }
  if (auto sized = sized_type(spelling)) return std::move(*sized);
  Cursor sql(kPostgres, spelling);
  const std::string name = sql.name();
  if (const auto* values = find_in(schema.enums, name); values != nullptr && sql.at_end()) {
    return {.kind = TypeKind::enumeration, .values = *values, .name = name};
  }
  return {.kind = TypeKind::other, .name = spelling};
}

Column to_column(const Row& row, const Schema& schema) {
  Column column{.name = field(row, 1),
                .type = to_type(field(row, 2), schema),
                .nullable = field(row, 3) != "t",
                .collation = field(row, 7),
                .sequence = field(row, 8)};
  const std::string expression = stable_text(field(row, 4));
  const bool overrides_domain = field(row, 10) == "t";
  column.auto_increment = field(row, 5) == "d" || !column.sequence.empty();
  column.extra =
      phrase({when(field(row, 5) == "a", "GENERATED ALWAYS AS IDENTITY"), enclosed(field(row, 11))});
  if (!field(row, 6).empty()) {
    column.generated = unparenthesized(kPostgres, expression);
    column.stored = field(row, 6) == "s";
  } else if (!column.auto_increment && (overrides_domain || !expression.starts_with("NULL::"))) {
    column.default_sql = expression;
  }
  return column;
}

/// PostgreSQL 18 lets the last column of a key be a period.
bool is_temporal(Cursor sql) {
  sql.skip_to({"("});
  Cursor last(kPostgres, split_list(kPostgres, sql.parenthesized().value_or("x")).back());
  last.next();
  return !last.at_end();
}

/// False for a constraint that a `Table` cannot hold.
bool add_constraint(Table& table, const std::string& name, std::string_view definition) {
  Cursor sql(kPostgres, definition);
  if (sql.accept("CHECK")) {
    table.checks.push_back(
        {.name = name, .expression = read_expression(sql), .extra = std::string(sql.rest())});
    return true;
  }
  if (!sql.at_any({"PRIMARY KEY", "UNIQUE (", "FOREIGN KEY"}) || is_temporal(sql)) return false;
  if (sql.accept("PRIMARY KEY")) {
    PrimaryKey key{.name = name, .columns = read_names(sql)};
    if (sql.at_end()) table.primary_key = std::move(key);
    return sql.at_end();
  }
  if (sql.accept("FOREIGN KEY")) {
    table.foreign_keys.emplace_back(read_foreign_key(sql)).name = name;
    return true;
  }
  sql.next();
  table.indexes.push_back({.name = name,
                           .parts = read_index_parts(sql),
                           .unique = true,
                           .constraint = true,
                           .extra = std::string(sql.rest())});
  return true;
}

void read_constraints(Session& db, TableFilter wanted, Schema& schema, ObjectReader& objects) {
  for (const Row& row : ask(db, kConstraints, wanted)) {
    Table* table = find_in(schema.tables, field(row, 0));
    if (table == nullptr) continue;
    const std::string& name = field(row, 1);
    if (field(row, 6) == "f") table->lineage.inherited.push_back(name);
    if (field(row, 5) == "f" && add_constraint(*table, name, stable_text(field(row, 2)))) continue;
    const std::string quoted = quote_name(kPostgres, name);
    objects.add(field(row, 3), {.kind = ObjectKind::constraint,
                                .name = name,
                                .table = table->name,
                                .definition = fmt::format("ALTER TABLE {} ADD CONSTRAINT {} {}",
                                                          field(row, 4), quoted, field(row, 2)),
                                .identity = fmt::format("CONSTRAINT {} ON {}", quoted, field(row, 4))});
  }
}

void read_tables(Session& db, TableFilter wanted, Schema& schema) {
  for (const Row& row : ask(db, kTables, wanted)) {
    if (is_bookkeeping(field(row, 0))) continue;
    schema.tables[field(row, 0)] = {.name = field(row, 0),
                                    .options = field(row, 2),
                                    .schema = field(row, 1),
                                    .lineage = {.bound = field(row, 3)}};
  }
  if (schema.tables.empty()) return;
  const auto for_each_row = [&](std::string_view query, const auto& read) {
    for (const Row& row : ask(db, query, wanted)) {
      if (Table* table = find_in(schema.tables, field(row, 0))) read(*table, row);
    }
  };
  for_each_row(kParents, [](Table& table, const Row& row) {
    table.lineage.parents_sql += (table.lineage.parents.empty() ? "" : ", ") + field(row, 2);
    table.lineage.parents.push_back(field(row, 1));
  });
  if (std::ranges::any_of(schema.tables,
                          [](const auto& entry) { return !entry.second.lineage.bound.empty(); }))
    for_each_row(kAttachedIndexes,
                 [](Table& table, const Row& row) { table.lineage.attached[field(row, 1)] = field(row, 2); });
  for_each_row(kColumns, [&](Table& table, const Row& row) {
    table.columns.push_back(to_column(row, schema));
    if (field(row, 9) == "f") table.lineage.inherited.push_back(field(row, 1));
  });
  for_each_row(kIndexes, [](Table& table, const Row& row) {
    table.indexes.emplace_back(parse_index(kPostgres, stable_text(field(row, 1)))).valid =
        field(row, 2) == "t";
  });
}

}  // namespace

Schema Session::read_schema(TableFilter wanted) {
  Schema schema;
  for (const Row& row : ask(*this, kEnums)) {
    std::vector<std::string>& values = schema.enums[field(row, 0)];
    if (row.at(1)) values.push_back(field(row, 1));
  }
  ObjectReader objects(schema);
  read_tables(*this, wanted, schema);
  read_constraints(*this, wanted, schema, objects);
  sort_members(schema);
  for (const Row& row : ask(*this, fmt::format("{}{}{}", kThings, kProperties, kObjects))) objects.add(row);
  if (!schema.objects.empty()) objects.add_shapes(inspect(kSpelling, kShapes));
  const auto has_parents = [](const auto& entry) { return !entry.second.lineage.parents.empty(); };
  if (!schema.objects.empty() || !schema.enums.empty() || std::ranges::any_of(schema.tables, has_parents))
    objects.link(inspect(kSpelling, kDependencies));
  return schema;
}

std::vector<std::string> Session::table_names() {
  std::vector<std::string> names;
  for (const Row& row : ask(*this, kTables)) {
    if (!is_bookkeeping(field(row, 0)) && !row.at(1)) names.push_back(field(row, 0));
  }
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> Session::taken_names() {
  return column(R"(
SELECT nspname || '.' || name
FROM (SELECT relnamespace, relname FROM pg_catalog.pg_class
      UNION ALL SELECT typnamespace, typname FROM pg_catalog.pg_type
      UNION ALL SELECT connamespace, conname FROM pg_catalog.pg_constraint) names (schema, name)
JOIN pg_catalog.pg_namespace n ON n.oid = schema
WHERE nspname !~ '^pg_' AND nspname <> 'information_schema')");
}

}  // namespace varve::postgres
