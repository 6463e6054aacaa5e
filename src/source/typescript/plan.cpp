#include "source/typescript/plan.hpp"

namespace varve {

TablesByName by_name(const Plan& plan) {
  TablesByName tables(plan.tables.size());
  for (const PlanTable& table : plan.tables) tables[table.name] = &table;
  return tables;
}

}  // namespace varve
