#include "db/mysql/wide_characters.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "db/common/catalog.hpp"
#include "dialect/mysql/table_parser.hpp"
#include "sql/cursor.hpp"
#include "sql/quote.hpp"

namespace varve::mysql {
namespace {

constexpr Dialect kMysql = Dialect::mysql;

bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// Only a derived table that holds a row gives the default of a NOT NULL column.
std::string read_default(Connection& db, const Table& table, const Column& column,
                         std::string_view function) {
  const std::vector<Row> rows = db.query(fmt::format(
      "SELECT {2}(DEFAULT({1})) FROM (SELECT t.{1} FROM (SELECT 1) x LEFT JOIN {0} t ON FALSE LIMIT 1) d",
      quote_name(kMysql, table.name), quote_name(kMysql, column.name), function));
  return field(rows.at(0), 0);
}

void restore_literal_default(Connection& db, const Table& table, Column& column) {
  const bool is_literal = column.default_sql.starts_with('\'') || column.default_sql.starts_with("0x");
  if (!is_literal) return;
  if (has(column.type.name, "binary")) {
    column.default_sql = "X'" + read_default(db, table, column, "HEX") + "'";
  } else if (has(column.default_sql, "?") || column.default_sql.starts_with("0x")) {
    column.default_sql = quote_text(kMysql, read_default(db, table, column, ""));
  }
}

/// No catalog has them, but a number stands for the value in that place.
void restore_enum_values(Connection& db, const Table& table, Column& column) {
  std::vector<std::string>& values = column.type.values;
  if (std::ranges::none_of(values, [](const std::string& value) { return has(value, "?"); })) return;
  std::string numbers = "(1)";
  for (std::size_t number = 2; number <= values.size(); ++number) numbers += fmt::format(", ({})", number);
  db.query(fmt::format("CREATE TEMPORARY TABLE varve_values SELECT {} AS v FROM {} LIMIT 0",
                       quote_name(kMysql, column.name), quote_name(kMysql, table.name)));
  db.query("INSERT INTO varve_values VALUES " + numbers);
  values.clear();
  for (const Row& row : db.query("SELECT v FROM varve_values ORDER BY v")) values.push_back(field(row, 0));
  db.query("DROP TEMPORARY TABLE varve_values");
}

/// MySQL's information schema gives an expression escaped once more, with each byte as a character.
std::string decode_expression(std::string_view stored) {
  std::string bytes;
  for (const char16_t unit : to_utf16(stored)) bytes += static_cast<char>(unit);
  const std::string quoted = "'" + bytes + "'";
  const std::string sql = portable(value_of(kMysql, {.kind = Token::Kind::string, .text = quoted}));
  return std::string(unparenthesized(kMysql, sql));
}

void restore_expressions(Connection& db, Table& table) {
  const std::string here =
      "WHERE table_schema = DATABASE() AND table_name = " + quote_text(kMysql, table.name) + " AND ";
  const auto restore = [&](std::string& sql, std::string_view select, const std::string& condition) {
    if (!has(sql, "????")) return false;
    for (const Row& row : db.query(fmt::format("SELECT {} {}{}", select, here, condition))) {
      sql = decode_expression(field(row, 0));
    }
    return true;
  };
  for (Column& column : table.columns) {
    const std::string named = "column_name = " + quote_text(kMysql, column.name);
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
        "constraint_name = " + quote_text(kMysql, check.name));
  }
  for (Index& index : table.indexes) {
    for (std::size_t i = 0; i < index.parts.size(); ++i) {
      restore(index.parts[i].expression, "expression FROM information_schema.statistics",
              fmt::format("index_name = {} AND seq_in_index = {}", quote_text(kMysql, index.name), i + 1));
    }
  }
}

}  // namespace

void restore_wide_characters(Connection& db, Table& table) {
  for (Column& column : table.columns) {
    restore_literal_default(db, table, column);
    restore_enum_values(db, table, column);
  }
  if (!db.engine().starts_with("MariaDB")) restore_expressions(db, table);
}

}  // namespace varve::mysql
