#include <fmt/core.h>

#include <algorithm>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "engine/mysql/render/table_parser.hpp"
#include "engine/mysql/session.hpp"
#include "engine/session/catalog.hpp"
#include "sql/cursor.hpp"
#include "sql/quote.hpp"

namespace varve::mysql {
namespace {

bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// Only a derived table that holds a row gives the default of a NOT NULL column.
std::string read_default(Session& db, const Table& table, const Column& column, std::string_view function) {
  const std::vector<Row> rows = db.query(fmt::format(
      "SELECT {2}(DEFAULT({1})) FROM (SELECT t.{1} FROM (SELECT 1) x LEFT JOIN {0} t ON FALSE LIMIT 1) d",
      quote_name(Dialect::mysql, table.name), quote_name(Dialect::mysql, column.name), function));
  return field(rows.at(0), 0);
}

void restore_literal_default(Session& db, const Table& table, Column& column) {
  const bool is_literal = column.default_sql.starts_with('\'') || column.default_sql.starts_with("0x");
  if (!is_literal) return;
  if (has(column.type.name, "binary")) {
    column.default_sql = "X'" + read_default(db, table, column, "HEX") + "'";
  } else if (has(column.default_sql, "?") || column.default_sql.starts_with("0x")) {
    column.default_sql = quote_text(Dialect::mysql, read_default(db, table, column, ""));
  }
}

/// MariaDB gives a variable the column's type, which takes no privilege and writes nothing.
std::optional<std::vector<Row>> values_of_a_variable(Session& db, const Table& table, const Column& column) {
  return db.try_query(fmt::format(
      "BEGIN NOT ATOMIC DECLARE v TYPE OF {}.{}; FOR i IN 1..{} DO SET v = i; SELECT v; END FOR; END",
      quote_name(Dialect::mysql, table.name), quote_name(Dialect::mysql, column.name),
      column.type.values.size()));
}

/// MySQL has only a temporary table for that, which a server may require to have a key.
std::optional<std::vector<Row>> values_of_a_copy(Session& db, const Table& table, const Column& column) {
  std::string rows = "(1, 1)";
  for (std::size_t number = 2; number <= column.type.values.size(); ++number)
    rows += fmt::format(", ({0}, {0})", number);
  return db.try_query(fmt::format(
      "CREATE TEMPORARY TABLE varve_values (n INT PRIMARY KEY) SELECT 0 AS n, {} AS v FROM {} LIMIT 0; "
      "INSERT INTO varve_values (n, v) VALUES {}; SELECT v FROM varve_values ORDER BY n; "
      "DROP TEMPORARY TABLE varve_values",
      quote_name(Dialect::mysql, column.name), quote_name(Dialect::mysql, table.name), rows));
}

/// No catalog has an enum's wide values, but a number stands for the value in that place. Where nothing may
/// be written, the values stay as the catalog has them, which is right for a real question mark.
void restore_enum_values(Session& db, const Table& table, Column& column) {
  std::vector<std::string>& values = column.type.values;
  if (std::ranges::none_of(values, [](const std::string& value) { return has(value, "?"); })) return;
  std::optional<std::vector<Row>> rows;
  if (db.is_mariadb()) {
    rows = values_of_a_variable(db, table, column);
  } else if (!db.is_read_only()) {
    rows = values_of_a_copy(db, table, column);
  }
  if (rows) std::ranges::transform(*rows, values.begin(), [](const Row& row) { return field(row, 0); });
}

/// MySQL's information schema gives an expression escaped once more, with each byte as a character.
std::string decode_expression(std::string_view stored) {
  std::string bytes;
  for (const char16_t unit : to_utf16(stored)) bytes += static_cast<char>(unit);
  const std::string quoted = "'" + bytes + "'";
  const std::string sql = portable(value_of(Dialect::mysql, {.kind = Token::Kind::string, .text = quoted}));
  return std::string(unparenthesized(Dialect::mysql, sql));
}

void restore_expressions(Session& db, Table& table) {
  const std::string here =
      "WHERE table_schema = DATABASE() AND table_name = " + quote_text(Dialect::mysql, table.name) + " AND ";
  const auto restore = [&](std::string& sql, std::string_view select, const std::string& condition) {
    if (!has(sql, "????")) return false;
    for (const Row& row : db.query(fmt::format("SELECT {} {}{}", select, here, condition))) {
      sql = decode_expression(field(row, 0));
    }
    return true;
  };
  for (Column& column : table.columns) {
    const std::string named = "column_name = " + quote_text(Dialect::mysql, column.name);
    restore(column.generated, "generation_expression FROM information_schema.columns", named);
    if (column.default_sql.starts_with('(') &&
        restore(column.default_sql, "column_default FROM information_schema.columns", named)) {
      column.default_sql = portable_default(column.type, "(" + column.default_sql + ")");
    }
  }
  for (Check& check : table.checks) {
    restore(
        check.expression,
        "check_clause FROM information_schema.check_constraints JOIN information_schema.table_constraints "
        "USING (constraint_schema, constraint_name)",
        "constraint_name = " + quote_text(Dialect::mysql, check.name));
  }
  for (Index& index : table.indexes) {
    for (std::size_t i = 0; i < index.parts.size(); ++i) {
      restore(index.parts[i].expression, "expression FROM information_schema.statistics",
              fmt::format("index_name = {} AND seq_in_index = {}", quote_text(Dialect::mysql, index.name),
                          i + 1));
    }
  }
}

}  // namespace

void Session::restore_wide_characters(Table& table) {
  for (Column& column : table.columns) {
    restore_literal_default(*this, table, column);
    restore_enum_values(*this, table, column);
  }
  if (!is_mariadb()) restore_expressions(*this, table);
}

}  // namespace varve::mysql
