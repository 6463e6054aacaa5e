#include "author/rows.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/values.hpp"
#include "engine/common/ddl.hpp"
#include "sql/expression.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

using Values = std::vector<std::optional<std::string>>;

Values sorted_values(const Rows& rows, const std::string& table, const std::string& column) {
  const auto* columns = find_in(rows, table);
  const Values* found = columns != nullptr ? find_in(*columns, column) : nullptr;
  Values values = found != nullptr ? *found : Values();
  std::ranges::sort(values);
  return values;
}

std::vector<Row> sorted_rows(const Rows& all, const std::string& table,
                             const std::vector<std::string>& columns) {
  const auto* values = find_in(all, table);
  if (values == nullptr) return {};
  std::vector<Row> rows(values->begin()->second.size());
  for (const std::string& name : columns) {
    const Values* column = find_in(*values, name);
    for (std::size_t i = 0; column != nullptr && i < rows.size(); ++i) rows[i].push_back((*column)[i]);
  }
  std::ranges::sort(rows);
  return rows;
}

}  // namespace

Rows read_rows(Connection& db, const Schema& schema) {
  Rows rows;
  for (const auto& [name, table] : schema.tables) {
    std::vector<std::string> columns;
    columns.reserve(table.columns.size());
    for (const Column& column : table.columns) columns.push_back(column.name);
    for (Row& row : db.query(fmt::format("SELECT {} FROM {}", quote_names(db.dialect(), columns),
                                         Ddl{db.dialect(), table.schema}.table_name(name)))) {
      for (std::size_t i = 0; i < columns.size(); ++i) rows[name][columns[i]].push_back(std::move(row[i]));
    }
  }
  return rows;
}

std::vector<std::string> tables_with_other_rows(Dialect dialect, const RowsOfReplay& a, const RowsOfReplay& b,
                                                const Schema& schema, const Hints& hints) {
  std::vector<std::string> tables;
  for (const auto& [name, table] : schema.tables) {
    const std::string* renamed = find_in(hints.tables_renamed_from, name);
    const std::string& old_table = renamed != nullptr ? *renamed : name;
    std::vector<std::string> steady;
    for (const Column& column : table.columns) {
      const ColumnHint* found = find_in(hints.columns, std::pair(name, column.name));
      const ColumnHint hint = found != nullptr ? *found : ColumnHint();
      const std::string& old_name = hint.renamed_from.empty() ? column.name : hint.renamed_from;
      if (is_volatile(dialect, column.default_sql) || is_volatile(dialect, hint.backfill)) continue;
      if (sorted_values(a.at_fork, old_table, old_name) == sorted_values(b.at_fork, old_table, old_name))
        steady.push_back(column.name);
    }
    if (sorted_rows(a.at_end, name, steady) != sorted_rows(b.at_end, name, steady)) tables.push_back(name);
  }
  return tables;
}

}  // namespace varve
