#include "engine/common/rules.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/common/ddl.hpp"
#include "schema/physical_names.hpp"
#include "sql/expression.hpp"

namespace varve {

std::string Rules::typed(const std::string& value, const ColumnType& type) const {
  // An enum type may not exist yet, and a cast to a length would cut silently.
  return fmt::format("CAST({} AS {})", value, is_textual(type) ? "text" : type_sql(type));
}

std::string Rules::if_missing(const std::string& statement) const {
  for (const std::string_view start : {"CREATE TABLE ", "CREATE INDEX ", "CREATE UNIQUE INDEX "}) {
    if (statement.starts_with(start)) return std::string(statement).insert(start.size(), "IF NOT EXISTS ");
  }
  return statement;
}

Handling Rules::handling_of(const StatementHead& statement, bool no_transaction) const {
  if (statement.action == StatementHead::Action::begin) return Handling::begin;
  if (statement.action == StatementHead::Action::commit) return Handling::commit;
  if (statement.action == StatementHead::Action::rollback) return Handling::rollback;
  return handling_of_work(statement, no_transaction);
}

bool calls_function(const StatementHead& statement, std::string_view function) {
  const Token& verb = statement.verb;
  return (verb.is("SELECT") || verb.is("DO") || verb.is("SET")) &&
         lower(statement.sql).find(std::string(function) + "(") != std::string::npos;
}

Table Rules::lower_table(Dialect dialect, const LogicalTable& logical) {
  Table table{.name = logical.name,
              .primary_key = {.columns = logical.primary_key},
              .foreign_keys = logical.foreign_keys};
  table.columns.reserve(logical.columns.size());
  for (const LogicalColumn& column : logical.columns) {
    table.columns.push_back({.name = column.name,
                             .type = column.type,
                             .nullable = column.nullable,
                             .auto_increment = column.auto_increment});
  }
  for (ForeignKey& key : table.foreign_keys)
    key.name = capped_name(table.name + "_" + join(key.columns, "_") + "_fk");
  for (Index index : logical.indexes) {
    index.name = index_name(table.name, index.name);
    index.where = bare(dialect, index.where);
    for (IndexPart& part : index.parts) part.expression = bare(dialect, part.expression);
    if (!contains(table.indexes, index)) table.indexes.push_back(std::move(index));
  }
  for (const Check& check : logical.checks)
    table.checks.push_back({index_name(table.name, check.name), bare(dialect, check.expression)});
  return table;
}

}  // namespace varve
