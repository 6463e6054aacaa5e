#include "commands/resolve.hpp"

#include <algorithm>
#include <utility>

#include "author/adoption.hpp"
#include "author/merged_records.hpp"
#include "author/ownership.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/rules/rules.hpp"
#include "history/header.hpp"
#include "history/order.hpp"
#include "schema/physical_names.hpp"

namespace varve {
namespace {

/// Takes a declaration out of the snapshot, so that `generate` sees it as new and fits it to the history.
void forget(PlanTable& table, const Difference& difference) {
  const auto is_named = [&](const auto& member) {
    return member.name == difference.name || index_name(table.name, member.name) == difference.name;
  };
  PlanColumn* column = find_named(table.columns, difference.name);
  switch (difference.part) {
    case Difference::Part::column:
      std::erase_if(table.columns, [&](const PlanColumn& each) { return each.name == difference.name; });
      break;
    case Difference::Part::foreign_key:
      if (column != nullptr) column->references.reset();
      break;
    case Difference::Part::primary_key:
      table.composite_key.clear();
      for (PlanColumn& each : table.columns) each.is_primary_key = false;
      break;
    default:
      std::erase_if(table.indexes, is_named);
      std::erase_if(table.checks, is_named);
  }
}

/// What a branch declared, the history still has and the models no longer want is for `generate` to drop.
void remember(PlanTable& table, const PlanTable& side, const Table& built) {
  const auto keep = [](auto& members, const auto& member, bool is_built) {
    if (is_built && find_named(members, member.name) == nullptr) members.push_back(member);
  };
  for (const PlanColumn& column : side.columns) {
    keep(table.columns, column, find_named(built.columns, column.name) != nullptr);
    PlanColumn* kept = find_named(table.columns, column.name);
    const auto is_its_key = [&](const ForeignKey& key) { return key.columns == std::vector{column.name}; };
    if (kept != nullptr && !kept->references && std::ranges::any_of(built.foreign_keys, is_its_key))
      kept->references = column.references;
  }
  for (const PlanIndex& index : side.indexes) {
    keep(table.indexes, index, find_named(built.indexes, index_name(table.name, index.name)) != nullptr);
  }
  for (const Check& check : side.checks) {
    keep(table.checks, check,
         find_named(built.checks, check.name) != nullptr ||
             find_named(built.checks, index_name(table.name, check.name)) != nullptr);
  }
}

/// The models as far as the history agrees with them.
Plan reconciled_plan(Plan plan, const MergedRecords& records, const Schema& built,
                     const std::vector<Difference>& unmade) {
  std::erase_if(plan.tables, [&](const PlanTable& table) { return !built.tables.contains(table.name); });
  for (const Snapshot& side : records.snapshots) {
    for (const PlanTable& declared : side.plan.tables) {
      const Table* real = find_in(built.tables, declared.name);
      PlanTable* table = find_named(plan.tables, declared.name);
      // A table that only one side still has, and no model, was retired by the other with `--keep`.
      const auto has_it = [&](const Snapshot& each) {
        return find_named(each.plan.tables, declared.name) != nullptr;
      };
      if (real != nullptr && table != nullptr) remember(*table, declared, *real);
      if (real != nullptr && table == nullptr && std::ranges::all_of(records.snapshots, has_it))
        plan.tables.push_back(declared);
    }
  }
  for (const Difference& difference : unmade) {
    if (PlanTable* table = find_named(plan.tables, difference.table)) forget(*table, difference);
  }
  return plan;
}

void replay_merged(Rehearsal& rehearsal, const History& history, const std::vector<std::string>& overlaps) {
  try {
    rehearsal.start(as_migrations(history.application), as_migrations(history.packages));
    run_packages(rehearsal, history.packages);
    rehearsal.finish();
  } catch (const Error& error) {
    throw with_context(
        error, {.code = "branches-collide",
                .message = "the two branches' migrations cannot both run" +
                           (overlaps.empty() ? "" : "; both change " + join(overlaps, "; ")),
                .hint = "delete the file that is not merged yet and that no shared database has run; then "
                        "`varve resolve` and `varve generate` write it again, on top of the other"});
  }
}

ResolveResult rewrite_records(const Project& project) {
  HistoryStore store(project, HistoryStore::Access::write);
  const History& history = store.history();
  MergedRecords records = read_merged_records(store, project.dialect());
  throw_if_any(same_name_conflicts(records, history));
  throw_if_any(store.problems_against(merged_checksums(records, history)));
  ResolveResult result{.overlaps = overlaps(records, history)};
  for (const Diagnostic& flaw : order_flaws(history)) {
    const auto lists_it = [&](const Checksums& side) {
      return flaw.location && side.contains(flaw.location->file);
    };
    if (!std::ranges::all_of(records.checksums, lists_it)) project.observer().warn(as_warning(flaw));
  }

  Plan models = project.read_models().plan;
  const Schema wanted = physical_form(models);
  Rehearsal rehearsal(project);
  const Schema& spelled = rehearsal.spell(wanted, table_names(wanted));
  replay_merged(rehearsal, history, result.overlaps);
  const Schema built = rehearsal.db().introspect();

  std::vector<Difference> unmade;
  for (Difference& difference : shortfalls(built, spelled, {project.dialect(), Strictness::meaning})) {
    // Where varve has never looked at the history, what differs without being absent was inherited.
    const bool inherited =
        records.state.snapshot_hash.empty() && difference.kind != Difference::Kind::missing;
    if (inherited) records.state.adopted[difference.table].insert(describe(difference));
    if (!is_adopted(records.state, difference)) unmade.push_back(std::move(difference));
  }
  Snapshot snapshot{reconciled_plan(std::move(models), records, built, unmade)};
  if (!records.snapshots.empty()) {
    snapshot.updated_at = records.snapshots.front().updated_at;
    keep_order(snapshot.plan, records.snapshots.front().plan);
  }
  result.rewritten = store.commit({.snapshot = std::move(snapshot), .state = std::move(records.state)});
  return result;
}

}  // namespace

ResolveResult resolve(const Context& context) {
  const Project project(context);
  ResolveResult result = rewrite_records(project);
  const HistoryStore store(project, HistoryStore::Access::read);
  for (const Change& change :
       make_request(project, store, project.read_models().plan, {}, Scope::changed_tables).changes()) {
    result.pending.push_back(describe(change));
  }
  return result;
}

}  // namespace varve
