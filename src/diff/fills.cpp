#include "diff/fills.hpp"

#include <algorithm>
#include <span>

#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/common/working_schema.hpp"
#include "sql/row_change.hpp"

namespace varve {
namespace {

bool has_backfill(const Change& change) { return !backfill_of(change).empty(); }

/// Whether what the change takes away must come back before anything commits.
bool leaves_a_gap(const Change& change) {
  const auto* object = std::get_if<ChangeObject>(&change);
  return is_one_of<DropPrimaryKey, DropColumn, CarryRows>(change) || (object != nullptr && !object->after);
}

bool retypes(const Change& change) {
  const auto* alter = std::get_if<AlterColumn>(&change);
  return alter != nullptr && converts_values(*alter);
}

/// Leaves the column optional and unfilled, and gives it as it is to be.
Column put_off_backfill(const Change& change, Changes& group) {
  if (const auto* alter = std::get_if<AlterColumn>(&change)) {
    AlterColumn first{alter->table, alter->before, alter->after, "", alter->renamed_values};
    first.after.nullable = true;
    group.emplace_back(std::move(first));
    return alter->after;
  }
  const auto& add = std::get<AddColumn>(change);
  // A default that came with the column would be the value of the existing rows too.
  AlterColumn set_default{add.table, add.column, add.column};
  set_default.before.nullable = set_default.after.nullable = true;
  set_default.before.default_sql.clear();
  append(group, {AddColumn{add.table, set_default.before}, set_default});
  return add.column;
}

}  // namespace

std::string obstacle_to_batches(Dialect dialect, const Schema& schema, const std::string& table,
                                std::string_view backfill) {
  const Table* found = find_in(schema.tables, table);
  if (found == nullptr || found->primary_key.columns.empty())
    return "its table has no primary key to go through it by";
  if (found->options.starts_with("ENGINE=") && !found->options.starts_with("ENGINE=InnoDB"))
    return "its table has no transactions";
  const auto moves = [&](const Column& column) {
    return contains(found->primary_key.columns, column.name) &&
           (!column.generated.empty() || column.extra.find("ON UPDATE") != std::string::npos);
  };
  if (std::ranges::any_of(found->columns, moves)) return "the engine computes its table's primary key";
  const auto hides_rows = [&](const Object& object) {
    return object.table == table && object.definition.ends_with("FORCE ROW LEVEL SECURITY");
  };
  if (std::ranges::any_of(schema.objects, hides_rows)) return "row security could hide rows from the batches";
  if (selects_from(dialect, backfill, without_schema(table, found->schema)))
    return "its backfill reads other rows of the table";
  return "";
}

std::vector<Changes> cut_at_backfills(Dialect dialect, Changes changes, const Schema& schema) {
  const auto end = std::ranges::find_if(changes.rbegin(), changes.rend(), has_backfill).base();
  const std::span<const Change> head(changes.begin(), end);
  const auto is_in_the_way = [&](const Change& change) {
    return leaves_a_gap(change) ||
           (has_backfill(change) &&
            !obstacle_to_batches(dialect, schema, table_of(change), backfill_of(change)).empty());
  };
  if (head.empty() || std::ranges::any_of(head, is_in_the_way)) return {std::move(changes)};

  const bool keeps_indexes = std::ranges::none_of(head, retypes);
  std::vector<Changes> groups(1);
  Changes requirements;
  Changes rest;
  for (const Change& change : head) {
    if (!has_backfill(change)) {
      // An index goes together with the one that replaces it.
      (keeps_indexes && is_one_of<DropIndex>(change) ? rest : groups.back()).push_back(change);
      continue;
    }
    const FillColumn fill{table_of(change), put_off_backfill(change, groups.back()),
                          std::string(backfill_of(change))};
    append(groups, {{fill}, {}});
    if (fill.column.nullable) continue;
    if (capabilities_of(dialect).concurrent_indexes) requirements.emplace_back(fill);
    AlterColumn require{fill.table, fill.column, fill.column};
    require.before.nullable = true;
    requirements.emplace_back(std::move(require));
  }
  rest.insert(rest.end(), end, changes.end());
  append(groups, {std::move(requirements), std::move(rest)});
  return groups;
}

}  // namespace varve
