#include "stacks/live_catalog.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "sql/quote.hpp"

namespace varve::stacks {
namespace {

std::string literal(const Connection& db, std::string_view text) { return quote_text(db.dialect(), text); }

std::string postgres_relation(std::string_view name) {
  return fmt::format("to_regclass({})", quote_text(Dialect::postgres, quote_name(Dialect::postgres, name)));
}

std::string mysql_rows(std::string_view view, const std::string& table) {
  return fmt::format("FROM information_schema.{} WHERE table_schema = DATABASE() AND table_name = {}", view,
                     quote_text(Dialect::mysql, table));
}

bool finds(Connection& db, std::string_view from) {
  return !db.query(fmt::format("SELECT 1 {}", from)).empty();
}

std::string columns_query(const Connection& db, const std::string& table) {
  if (db.dialect() == Dialect::sqlite)
    return fmt::format("SELECT name FROM pragma_table_xinfo({})", literal(db, table));
  if (db.dialect() == Dialect::mysql) return "SELECT column_name " + mysql_rows("columns", table);
  return "SELECT attname FROM pg_attribute WHERE attnum > 0 AND NOT attisdropped AND attrelid = " +
         postgres_relation(table);
}

}  // namespace

std::string comparable(Dialect dialect, std::string_view column) {
  return dialect == Dialect::postgres ? std::string(column) : lower(column);
}

std::vector<std::string> column_names(Connection& db, const std::string& table) {
  std::vector<std::string> names = db.column(columns_query(db, table));
  for (std::string& name : names) name = comparable(db.dialect(), name);
  return names;
}

bool has_index(Connection& db, const std::string& table, const std::string& name) {
  if (db.dialect() == Dialect::postgres)
    return finds(db, "FROM pg_class WHERE oid = " + postgres_relation(name));
  if (db.dialect() == Dialect::sqlite)
    return finds(db, "FROM sqlite_master WHERE name = " + literal(db, name));
  return finds(db, mysql_rows("statistics", table) + " AND index_name = " + literal(db, name));
}

bool has_constraint(Connection& db, const std::string& table, const std::string& name) {
  if (db.dialect() == Dialect::mysql) {
    return finds(db, mysql_rows("table_constraints", table) + " AND constraint_name = " + literal(db, name));
  }
  return finds(db, fmt::format("FROM pg_constraint WHERE conrelid = {} AND conname = {}::name",
                               postgres_relation(table), literal(db, name)));
}

std::optional<std::vector<std::string>> enum_values(Connection& db, std::string_view type) {
  const std::vector<Row> rows =
      db.query(fmt::format("SELECT enumlabel FROM pg_type t LEFT JOIN pg_enum e ON e.enumtypid = t.oid "
                           "WHERE t.oid = to_regtype({}) AND t.typtype = 'e'",
                           literal(db, type)));
  if (rows.empty()) return std::nullopt;
  std::vector<std::string> values;
  for (const Row& row : rows) {
    if (const std::optional<std::string>& value = row.front()) values.push_back(*value);
  }
  return values;
}

// USING does not apply to the default, which needs an assignment cast. Every type has one to a string.
bool default_resists(Connection& db, const std::string& table, const std::string& column,
                     std::string_view type) {
  return finds(db,
               fmt::format("FROM pg_attribute a, pg_type t WHERE a.attrelid = {} AND a.attname = {}::name "
                           "AND a.atthasdef AND t.oid = to_regtype({}) AND t.oid <> a.atttypid "
                           "AND t.typcategory <> 'S' AND NOT EXISTS (SELECT 1 FROM pg_cast "
                           "WHERE castsource = a.atttypid AND casttarget IN (t.oid, t.typbasetype) "
                           "AND castcontext <> 'e')",
                           postgres_relation(table), literal(db, column), literal(db, type)));
}

}  // namespace varve::stacks
