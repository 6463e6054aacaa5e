#include "engine/postgres/render/create_table.hpp"

#include <utility>

#include "base/values.hpp"
#include "engine/postgres/render/columns.hpp"
#include "engine/postgres/render/postgres.hpp"
#include "schema/physical_names.hpp"

namespace varve::postgres {
namespace {

/// What CREATE TABLE cannot say of a column.
void finish_column(Script& script, const Table& table, const Column& column) {
  const Ddl ddl{Dialect::postgres, table.schema};
  const auto alter = [&](const std::string& action) {
    script.add(ddl.alter_table(table.name, phrase({"ALTER COLUMN", ddl.name(column.name), action})));
  };
  if (contains(table.lineage.inherited, column.name)) {
    if (!column.nullable) alter("SET NOT NULL");
    if (column.generated.empty())
      alter(column.default_sql.empty() ? "DROP DEFAULT" : "SET DEFAULT " + column.default_sql);
  }
  // A serial column's sequence is named after the table, which may have had another name then.
  const std::string usual = table.name + "_" + column.name + "_seq";
  const std::string bare = usual.substr(table.schema.empty() ? 0 : table.schema.size() + 1);
  if (!column.sequence.empty() && column.sequence != bare && bare.size() <= kLongestName)
    script.add(phrase({"ALTER SEQUENCE", ddl.table_name(usual), "RENAME TO", ddl.name(column.sequence)}));
}

}  // namespace

void create_table(Script& script, const Table& table) {
  const Ddl ddl{Dialect::postgres, table.schema};
  const Lineage& lineage = table.lineage;
  std::vector<std::string> members;
  Script after;
  for (const Column& column : table.columns) {
    if (!contains(lineage.inherited, column.name)) members.push_back(column_sql(column));
    finish_column(after, table, column);
  }
  if (!table.primary_key.columns.empty()) members.push_back(ddl.constraint(table.primary_key));
  for (const Check& check : table.checks) {
    if (!contains(lineage.inherited, check.name)) members.push_back(ddl.constraint(check));
  }
  for (const Index& index : table.indexes) {
    if (index.constraint) {
      members.push_back(ddl.constraint(index));
    } else {
      after.add(ddl.create_index(table.name, index));
    }
  }
  for (const ForeignKey& key : table.foreign_keys) {
    if (key.target == table.name &&
        key.target_columns != table.primary_key.columns) {  // It needs its index first.
      after.add(ddl.alter_table(table.name, "ADD " + ddl.constraint(key)));
    } else {
      members.push_back(ddl.constraint(key));
    }
  }
  // Attaching keeps the names of the partition's own indexes, which PARTITION OF would make up.
  if (!lineage.bound.empty())
    after.add(phrase(
        {"ALTER TABLE", lineage.parents_sql, "ATTACH PARTITION", ddl.table_name(table.name), lineage.bound}));
  const std::string inherits = lineage.bound.empty() ? clause("INHERITS", enclosed(lineage.parents_sql)) : "";
  script.add(ddl.create_table(table.name, members, phrase({inherits, table.options})));
  append(script.statements, std::move(after.statements));
}

}  // namespace varve::postgres
