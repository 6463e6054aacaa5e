#include "engine/common/lowering.hpp"

#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "schema/physical_names.hpp"
#include "sql/expression.hpp"

namespace varve {

Table lower_table(Dialect dialect, const LogicalTable& logical) {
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
