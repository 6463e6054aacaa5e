#include "engine/session/lookups.hpp"

#include <fmt/core.h>

#include <array>

#include "base/text.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/session/catalog.hpp"
#include "sql/cursor.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

/// `{schema}`, `{table}`, `{name}` and `{type}` stand for strings. An empty query finds nothing.
struct LookupQueries {
  std::string_view columns;
  std::string_view index;
  std::string_view constraint;
  std::string_view enum_values;
  std::string_view blocking_default;
  std::string_view primary_key;  ///< As in `KeyColumn`, with `?` for the column.
};

constexpr LookupQueries kSqliteLookups{
    .columns = "SELECT name FROM pragma_table_xinfo({table})",
    .index = "SELECT 1 FROM sqlite_master WHERE name = {name}",
    .primary_key = R"(
SELECT name, 'quote(?)', NOT "notnull", 0 FROM pragma_table_info({table}, nullif({schema}, '')) WHERE pk > 0 ORDER BY pk)",
};

constexpr LookupQueries kPostgresLookups{
    .columns = R"(
SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(quote_ident({table})) AND attnum > 0 AND NOT attisdropped)",
    .index = "SELECT 1 FROM pg_class WHERE oid = to_regclass(quote_ident({name}))",
    .constraint = R"(
SELECT 1 FROM pg_constraint WHERE conrelid = to_regclass(quote_ident({table})) AND conname = {name}::name)",
    .enum_values = R"(
SELECT enumlabel FROM pg_type t LEFT JOIN pg_enum e ON e.enumtypid = t.oid
WHERE t.oid = to_regtype({type}) AND t.typtype = 'e')",
    // USING does not apply to the default, which needs an assignment cast. Every type has one to a string.
    .blocking_default = R"(
SELECT 1 FROM pg_attribute a, pg_type t
WHERE a.attrelid = to_regclass(quote_ident({table})) AND a.attname = {name}::name AND a.atthasdef
  AND t.oid = to_regtype({type}) AND t.oid <> a.atttypid AND t.typcategory <> 'S'
  AND NOT EXISTS (SELECT 1 FROM pg_cast
                  WHERE castsource = a.atttypid AND casttarget IN (t.oid, t.typbasetype) AND castcontext <> 'e'))",
    // JSON spells a time in ISO 8601, whatever DateStyle says.
    .primary_key = R"sql(
SELECT attname, CASE typcategory WHEN 'D' THEN 'quote_literal(to_json(?) #>> ''{{}}'')' 
  WHEN 'C' THEN format('quote_literal(?) || %L', '::' || atttypid::regtype) ELSE 'quote_literal(?)' END, 0, (attgenerated <> '')::int
FROM pg_constraint c, unnest(conkey) WITH ORDINALITY AS k (number, place), pg_attribute a, pg_type t
WHERE conrelid = {name}::regclass AND contype = 'p' AND attrelid = conrelid AND attnum = number AND t.oid = atttypid
ORDER BY place)sql",
};

constexpr LookupQueries kMysqlLookups{
    .columns = R"(
SELECT column_name FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = {table})",
    .index = R"(
SELECT 1 FROM information_schema.statistics
WHERE table_schema = DATABASE() AND table_name = {table} AND index_name = {name})",
    .constraint = R"(
SELECT 1 FROM information_schema.table_constraints
WHERE table_schema = DATABASE() AND table_name = {table} AND constraint_name = {name})",
    // Hexadecimal means the same under any sql_mode and character set. An enum sorts by position.
    .primary_key = R"sql(
SELECT c.column_name, CASE
  WHEN data_type IN ('enum', 'set', 'bit', 'year') THEN '? + 0'
  WHEN numeric_precision IS NOT NULL THEN '?'
  WHEN data_type REGEXP 'binary|blob' THEN 'concat(''X'', quote(hex(?)))'
  WHEN character_set_name IS NOT NULL THEN 'concat(''_utf8mb4 X'', quote(hex(CONVERT(? USING utf8mb4))))'
  ELSE 'quote(?)' END, 0, lower(extra) REGEXP 'on update|stored'
FROM information_schema.statistics s JOIN information_schema.columns c ON c.column_name = s.column_name
WHERE s.table_schema = coalesce(nullif({schema}, ''), DATABASE()) AND s.table_name = {table} AND index_name = 'PRIMARY'
  AND c.table_schema = coalesce(nullif({schema}, ''), DATABASE()) AND c.table_name = {table}
ORDER BY seq_in_index)sql",
};

/// In the order of `Dialect`.
constexpr std::array kLookups{kSqliteLookups, kPostgresLookups, kMysqlLookups};

struct LookupSubject {
  std::string_view table;
  std::string_view name;
  std::string_view type;
  std::string_view schema;
};

std::vector<Row> look_up(Connection& db, std::string_view LookupQueries::* which, LookupSubject subject) {
  const std::string_view query = kLookups.at(static_cast<std::size_t>(db.dialect())).*which;
  if (query.empty()) return {};
  const std::string table = quote_text(db.dialect(), subject.table);
  const std::string name = quote_text(db.dialect(), subject.name);
  const std::string type = quote_text(db.dialect(), subject.type);
  const std::string schema = quote_text(db.dialect(), subject.schema);
  return db.query(fmt::format(fmt::runtime(query), fmt::arg("table", table), fmt::arg("name", name),
                              fmt::arg("type", type), fmt::arg("schema", schema)));
}

}  // namespace

std::string comparable_name(Dialect dialect, std::string_view column) {
  return capabilities_of(dialect).case_sensitive_names ? std::string(column) : lower(column);
}

std::vector<std::string> look_up_columns(Connection& db, const std::string& table) {
  std::vector<std::string> names;
  for (const Row& row : look_up(db, &LookupQueries::columns, {.table = table}))
    names.push_back(comparable_name(db.dialect(), row.front().value_or("")));
  return names;
}

bool is_index_name_taken(Connection& db, const std::string& table, const std::string& name) {
  return !look_up(db, &LookupQueries::index, {.table = table, .name = name}).empty();
}

bool has_constraint(Connection& db, const std::string& table, const std::string& name) {
  return !look_up(db, &LookupQueries::constraint, {.table = table, .name = name}).empty();
}

std::vector<KeyColumn> look_up_primary_key(Connection& db, std::string_view table) {
  const auto [schema, name] = Cursor(db.dialect(), table).qualified_name();
  std::vector<KeyColumn> key;
  for (const Row& row :
       look_up(db, &LookupQueries::primary_key, {.table = name, .name = table, .schema = schema})) {
    key.push_back({field(row, 0), replace_all(field(row, 1), "?", quote_name(db.dialect(), field(row, 0))),
                   field(row, 2) == "1", field(row, 3) == "1"});
  }
  return key;
}

std::optional<std::vector<std::string>> look_up_enum(Connection& db, std::string_view type) {
  const std::vector<Row> rows = look_up(db, &LookupQueries::enum_values, {.type = type});
  if (rows.empty()) return std::nullopt;
  std::vector<std::string> values;
  for (const Row& row : rows) {
    if (const std::optional<std::string>& value = row.front()) values.push_back(*value);
  }
  return values;
}

bool default_blocks_retyping(Connection& db, const std::string& table, const std::string& column,
                             std::string_view type) {
  return !look_up(db, &LookupQueries::blocking_default, {.table = table, .name = column, .type = type})
              .empty();
}

}  // namespace varve
