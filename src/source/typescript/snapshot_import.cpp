#include <optional>
#include <utility>

#include "base/json.hpp"
#include "base/values.hpp"
#include "source/typescript/model_plan.hpp"
#include "source/typescript/plan.hpp"

namespace varve {
namespace {

constexpr int kFormerLongestString = 255;

void modernize(PlanColumn& old, const PlanColumn& now) {
  const auto says = [](const PlanColumn& column, const char* keyword) {
    return column.default_value == Literal{Literal::Kind::text, keyword};
  };
  if (old.name == "created_at" && says(old, "CURRENT_TIMESTAMP") && says(now, "UTC_TIMESTAMP")) {
    old.default_value = now.default_value;
  }
  const bool was_text =
      old.type == TypeKind::text && now.type == TypeKind::string && now.max_length > kFormerLongestString;
  const bool kept_own_type = old.type != now.type && old.references && old.references == now.references;
  if (was_text || kept_own_type) {
    old.type = now.type;
    old.max_length = now.max_length;
    old.enum_values = now.enum_values;
  }
}

bool changes_type(const Plan& snapshot, const Plan& models, const Reference& to) {
  const auto type_in = [&](const Plan& plan) -> std::optional<TypeKind> {
    const PlanTable* table = find_named(plan.tables, to.table);
    const PlanColumn* column = table != nullptr ? find_named(table->columns, to.column) : nullptr;
    return column != nullptr ? std::optional(column->type) : std::nullopt;
  };
  return type_in(snapshot) != type_in(models);
}

/// Brings a snapshot that Stacks wrote up to what today's generator would write for the same models.
void modernize(Plan& snapshot, const Plan& models) {
  const TablesByName modelled = by_name(models);
  for (PlanTable& table : snapshot.tables) {
    const PlanTable* const* model = find_in(modelled, table.name);
    if (model == nullptr) continue;
    for (PlanColumn& old : table.columns) {
      const PlanColumn* now = find_named((*model)->columns, old.name);
      if (now == nullptr || old == *now) continue;
      // A key that follows its parent to a new type is a real change.
      if (!old.references || !changes_type(snapshot, models, *old.references)) modernize(old, *now);
    }
  }
}

/// The snapshot lists an index's expressions among its columns.
void tell_expressions_from_columns(PlanTable& table) {
  for (Index& index : table.indexes) {
    for (IndexPart& part : index.parts) {
      if (find_named(table.columns, part.column) == nullptr) part.expression = std::exchange(part.column, {});
    }
  }
}

void supplement_from_record(PlanTable& table, const Table& recorded) {
  if (recorded.primary_key.columns.size() > 1) table.composite_key = recorded.primary_key.columns;
  for (PlanColumn& column : table.columns) {
    const Column* known = find_named(recorded.columns, column.name);
    if (known == nullptr || known->type.kind != TypeKind::decimal) continue;
    column.precision = known->type.size;
    column.scale = known->type.scale;
  }
  tell_expressions_from_columns(table);
}

void supplement_from_version_1(PlanTable& table, const Json& keys) {
  table.composite_key = keys.strings_at("primaryKey");
  for (const Json& check : keys.items_at("checks"))
    table.checks.push_back({check["name"].string(), check["expression"].string()});
  for (const auto& [name, decimal] : keys.members_at("decimals")) {
    PlanColumn* column = find_named(table.columns, name);
    if (column == nullptr) continue;
    if (const auto precision = decimal.find("precision"))
      column->precision = static_cast<int>(precision->integer());
    if (const auto scale = decimal.find("scale")) column->scale = static_cast<int>(scale->integer());
  }
  tell_expressions_from_columns(table);
}

}  // namespace

RecordedSchema ModelPlan::import_snapshot(const FileText& snapshot, SnapshotAuthor author,
                                          const SnapshotSupplement& supplement) const {
  Plan plan = parse_snapshot(snapshot.text, snapshot.name);
  if (author == SnapshotAuthor::other) modernize(plan, *plan_);
  if (!supplement.state.text.empty()) {
    const JsonDocument state(supplement.state.text, supplement.state.name);
    for (const auto& [name, keys] : state.root().members_at("tables")) {
      if (PlanTable* table = find_named(plan.tables, name)) supplement_from_version_1(*table, keys);
    }
  }
  RecordedSchema imported;
  for (PlanTable& table : plan.tables) {
    const Table* recorded =
        supplement.recorded != nullptr ? find_in(supplement.recorded->tables, table.name) : nullptr;
    if (recorded != nullptr) supplement_from_record(table, *recorded);
    Table physical = physical_form(plan_->dialect, table);
    if (recorded != nullptr) physical.checks = recorded->checks;
    imported.add(std::move(physical));
  }
  return imported;
}

}  // namespace varve
