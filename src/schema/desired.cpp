#include "schema/desired.hpp"

#include <utility>

namespace varve {

void RecordedSchema::add(Table table) {
  if (!schema.tables.contains(table.name)) order.push_back(table.name);
  add_table(schema, std::move(table));
}

}  // namespace varve
