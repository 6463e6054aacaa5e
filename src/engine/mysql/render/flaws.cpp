#include <fmt/core.h>

#include <algorithm>

#include "base/values.hpp"
#include "engine/mysql/render/mysql.hpp"
#include "sql/expression.hpp"

namespace varve::mysql {
namespace {

using Flaws = std::vector<TableFlaw>;

void inspect_column(const Table& table, const Column& column, Flaws& flaws) {
  for (const std::string& label : column.type.values) {
    if (!label.ends_with(' ')) continue;
    flaws.push_back({{.code = "bad-enum-value",
                      .message = fmt::format("among the values of {}.{}, `{}` ends in a space", table.name,
                                             column.name, label),
                      .hint = "change the value, or make the column a string"},
                     column.name});
  }
  const auto indexes_it = [&](const Index& index) { return contains(columns_of(index), column.name); };
  if (column.type.kind == TypeKind::json && std::ranges::any_of(table.indexes, indexes_it)) {
    flaws.push_back(
        {{.code = "bad-index",
          .message = fmt::format("MySQL cannot index the JSON column {}.{}", table.name, column.name),
          .hint = "index an expression that extracts a value from it"},
         column.name});
  }
  if (column.generated.empty()) return;
  const auto counts = [&](const Column& other) {
    return other.auto_increment && mentions(Dialect::mysql, column.generated, other.name);
  };
  if (is_volatile(Dialect::mysql, column.generated) || std::ranges::any_of(table.columns, counts)) {
    flaws.push_back({{.code = "bad-index",
                      .message = fmt::format(
                          "MySQL cannot index `{}` on {}: it reads the clock or an auto-increment column",
                          column.generated, table.name),
                      .hint = "base the index on ordinary columns"}});
  }
}

void inspect_key_actions(const Table& table, const ForeignKey& key, const std::string& column, Flaws& flaws) {
  const bool sets_null = key.on_delete == "SET NULL" || key.on_update == "SET NULL";
  const auto checks_it = [&](const Check& check) {
    return mentions(Dialect::mysql, check.expression, column);
  };
  const auto reads_it = [&](const Column& other) {
    return mentions(Dialect::mysql, other.generated, column);
  };
  if ((sets_null || !key.on_update.empty()) && std::ranges::any_of(table.checks, checks_it)) {
    flaws.push_back({{.code = "bad-foreign-key",
                      .message = fmt::format("MySQL allows no check on {}.{}, since its key changes it",
                                             table.name, column),
                      .hint = "remove the check, or choose another action"},
                     column});
  }
  if (sets_null && std::ranges::any_of(table.columns, reads_it)) {
    flaws.push_back(
        {as_warning({.code = "set-null-under-index",
                     .message = fmt::format(
                         "an index reads {}.{}, which its key sets to NULL: where that would make "
                         "two rows collide, MySQL deletes nothing and reports no error",
                         table.name, column)}),
         column});
  }
}

}  // namespace

std::vector<TableFlaw> MysqlRules::flaws_of(const Table& table) const {
  Flaws flaws;
  for (const Column& column : table.columns) inspect_column(table, column, flaws);
  for (const ForeignKey& key : table.foreign_keys) {
    for (const std::string& column : key.columns) inspect_key_actions(table, key, column, flaws);
  }
  return flaws;
}

}  // namespace varve::mysql
