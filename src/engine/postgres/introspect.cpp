#include "engine/postgres/introspect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/common/clauses.hpp"
#include "engine/postgres/catalog_queries.hpp"
#include "engine/postgres/render/stable_text.hpp"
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
      wanted == nullptr ? "" : "AND relname = ANY (ARRAY[" + quote_texts(kPostgres, *wanted) + "]::name[])";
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
  column.auto_increment = field(row, 5) == "d" || !column.sequence.empty();
  if (field(row, 5) == "a") column.extra = "GENERATED ALWAYS AS IDENTITY";
  if (!field(row, 6).empty()) {
    column.generated = unparenthesized(kPostgres, expression);
    column.stored = field(row, 6) == "s";
  } else if (!column.auto_increment && !expression.starts_with("NULL::")) {
    column.default_sql = expression;
  }
  return column;
}

bool points_elsewhere(Cursor sql) {
  sql.skip_to({"REFERENCES"});
  return sql.accept("REFERENCES") && !sql.qualified_name().qualifier.empty();
}

/// False for a constraint that a `Table` cannot hold.
bool add_constraint(Table& table, const std::string& name, std::string_view definition) {
  Cursor sql(kPostgres, definition);
  if (sql.accept("PRIMARY KEY")) {
    PrimaryKey key{.name = name, .columns = read_names(sql)};
    if (sql.at_end()) table.primary_key = std::move(key);
    return sql.at_end();
  }
  if (sql.at("UNIQUE (")) {
    sql.next();
    Index& index = table.indexes.emplace_back(
        Index{.name = name, .parts = read_index_parts(sql), .unique = true, .constraint = true});
    index.extra = sql.rest();
    return true;
  }
  if (sql.accept("FOREIGN KEY") && !points_elsewhere(sql)) {
    table.foreign_keys.emplace_back(read_foreign_key(sql)).name = name;
    return true;
  }
  if (!sql.accept("CHECK")) return false;
  Check check{.name = name, .expression = read_expression(sql)};
  sql.accept("NOT VALID");
  if (sql.at_end()) table.checks.push_back(std::move(check));
  return sql.at_end();
}

/// Gives the constraints that are left over, as objects.
std::vector<Object> read_constraints(Session& db, TableFilter wanted, Schema& schema) {
  std::vector<Object> left_over;
  for (const Row& row : ask(db, kConstraints, wanted)) {
    Table* table = find_in(schema.tables, field(row, 0));
    if (table == nullptr || add_constraint(*table, field(row, 1), stable_text(field(row, 2)))) continue;
    left_over.push_back(
        {.kind = "constraint",
         .name = field(row, 1),
         .table = table->name,
         .definition = fmt::format("ALTER TABLE {} ADD CONSTRAINT {} {}", quote_name(kPostgres, table->name),
                                   quote_name(kPostgres, field(row, 1)), field(row, 2))});
  }
  return left_over;
}

void read_tables(Session& db, TableFilter wanted, Schema& schema) {
  for (const Row& row : ask(db, kTables, wanted)) {
    if (!is_bookkeeping(field(row, 0))) {
      schema.tables[field(row, 0)] = {.name = field(row, 0), .options = field(row, 1)};
    }
  }
  if (schema.tables.empty()) return;
  for (const Row& row : ask(db, kColumns, wanted)) {
    if (Table* table = find_in(schema.tables, field(row, 0)))
      table->columns.push_back(to_column(row, schema));
  }
  for (const Row& row : ask(db, kIndexes, wanted)) {
    if (Table* table = find_in(schema.tables, field(row, 0))) {
      table->indexes.emplace_back(parse_index(kPostgres, stable_text(field(row, 1)))).valid =
          field(row, 2) == "t";
    }
  }
}

std::string to_definition(std::string_view statement) {
  statement = trim(statement);
  if (statement.ends_with(';')) statement.remove_suffix(1);
  return stable_text(statement);
}

std::vector<Object> read_objects(Session& db) {
  std::vector<Object> objects;
  std::map<std::string, std::size_t> positions;
  for (const Row& row : ask(db, kObjects)) {
    if (is_bookkeeping(field(row, 3))) continue;
    positions[field(row, 0)] = objects.size();
    objects.push_back({.kind = field(row, 1),
                       .name = field(row, 2),
                       .table = field(row, 3),
                       .definition = to_definition(field(row, 4))});
  }
  if (objects.size() < 2) return objects;
  std::vector<std::vector<std::size_t>> needs(objects.size());
  for (const Row& row : ask(db, kNeeds)) {
    const std::size_t* object = find_in(positions, field(row, 0));
    const std::size_t* needed = find_in(positions, field(row, 1));
    if (object != nullptr && needed != nullptr) needs[*object].push_back(*needed);
  }
  return in_dependency_order(std::move(objects), needs);
}

Schema read_schema(Session& db, TableFilter wanted) {
  Schema schema;
  for (const Row& row : ask(db, kEnums)) {
    std::vector<std::string>& values = schema.enums[field(row, 0)];
    if (row.at(1)) values.push_back(field(row, 1));
  }
  read_tables(db, wanted, schema);
  std::vector<Object> constraints = read_constraints(db, wanted, schema);
  sort_members(schema);

  schema.objects = read_objects(db);
  const auto comments = std::ranges::find(schema.objects, "comment", &Object::kind);
  schema.objects.insert(comments, constraints.begin(), constraints.end());
  return schema;
}

}  // namespace

Schema introspect(Session& db) { return read_schema(db, nullptr); }

Schema introspect(Session& db, const std::vector<std::string>& tables) { return read_schema(db, &tables); }

std::vector<std::string> table_names(Session& db) {
  std::vector<std::string> names;
  for (const Row& row : ask(db, kTables)) {
    if (!is_bookkeeping(field(row, 0))) names.push_back(field(row, 0));
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace varve::postgres
