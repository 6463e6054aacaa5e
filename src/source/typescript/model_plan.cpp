#include "source/typescript/model_plan.hpp"

#include <utility>

#include "base/json.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "schema/physical_names.hpp"
#include "source/typescript/lowering.hpp"
#include "source/typescript/snapshot.hpp"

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
    const auto is_it = [&](const PlanIndex& each) {
      return index_name(recorded.name, each.name) == index.name;
    };
    const PlanIndex* declared = find_where(now.indexes, is_it);
    const PlanIndex* former = find_where(earlier.indexes, is_it);
    if (former != nullptr && !contains(wanted.indexes, index)) declared = former;
    if (declared != nullptr) table.indexes.push_back(*declared);
  }
  return table;
}

}  // namespace

// Stacks writes the time of day into `updatedAt`, and an edit by hand leaves `hash` wrong.
SnapshotAuthor author_of_snapshot(const FileText& snapshot) {
  const bool is_ours = to_snapshot(parse_snapshot(snapshot.text, snapshot.name)) == trim(snapshot.text);
  return is_ours ? SnapshotAuthor::varve : SnapshotAuthor::other;
}

bool is_dated(const FileText& snapshot) {
  return JsonDocument(snapshot.text, snapshot.name).root().string_at("updatedAt") != kUndated;
}

ModelPlan::ModelPlan(Dialect dialect) : ModelPlan(Plan{.dialect = dialect}) {}
ModelPlan::ModelPlan(Plan plan) : plan_(std::make_shared<const Plan>(std::move(plan))) {}

std::string ModelPlan::to_json() const { return plan_json(*plan_); }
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
