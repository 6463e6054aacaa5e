#include "history/older_snapshots.hpp"

#include "base/values.hpp"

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

}  // namespace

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

}  // namespace varve
