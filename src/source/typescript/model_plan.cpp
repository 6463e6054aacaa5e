#include "source/typescript/model_plan.hpp"

#include <utility>

#include "base/values.hpp"
#include "schema/physical_names.hpp"
#include "source/typescript/plan.hpp"

namespace varve {
namespace {

/// The declaration of `recorded`, put together from what the model says `now` and from the snapshot's table.
PlanTable table_as_recorded(Dialect dialect, const Table& recorded, const PlanTable& now,
                            const PlanTable& earlier) {
  const Table wanted = physical_form(dialect, now);
  PlanTable table = now.name.empty() ? earlier : now;
  table.columns.clear();
  for (const Column& column : recorded.columns) {
    const PlanColumn* declared = find_named(now.columns, column.name);
    const PlanColumn* former = find_named(earlier.columns, column.name);
    if (former != nullptr && !contains(wanted.columns, column)) declared = former;
    if (declared != nullptr) table.columns.push_back(*declared);
  }
  table.indexes.clear();
  for (const Index& index : recorded.indexes) {
    const auto is_it = [&](const Index& each) { return index_name(recorded.name, each.name) == index.name; };
    const Index* declared = find_where(now.indexes, is_it);
    const Index* former = find_where(earlier.indexes, is_it);
    if (former != nullptr && !contains(wanted.indexes, index)) declared = former;
    if (declared != nullptr) table.indexes.push_back(*declared);
  }
  return table;
}

}  // namespace

ModelPlan::ModelPlan(Dialect dialect) : ModelPlan(Plan{.dialect = dialect}) {}
ModelPlan::ModelPlan(Plan plan) : plan_(std::make_shared<const Plan>(std::move(plan))) {}

std::string ModelPlan::snapshot() const { return to_snapshot(*plan_); }

std::string ModelPlan::snapshot(const RecordedSchema& recorded, const FileText& previous) const {
  const Plan earlier = previous.text.empty() ? Plan() : parse_snapshot(previous.text, previous.name);
  const TablesByName in_models = by_name(*plan_);
  const TablesByName in_earlier = by_name(earlier);
  const PlanTable absent;
  Plan plan{.dialect = plan_->dialect};
  for (const std::string& name : recorded.order) {
    const PlanTable& now = in_models.contains(name) ? *in_models.at(name) : absent;
    const PlanTable& former = in_earlier.contains(name) ? *in_earlier.at(name) : absent;
    if (&now == &former) continue;
    const Table& table = recorded.schema.tables.at(name);
    plan.tables.push_back(physical_form(plan.dialect, now) == table
                              ? now
                              : table_as_recorded(plan.dialect, table, now, former));
  }
  return to_snapshot(plan);
}

}  // namespace varve
