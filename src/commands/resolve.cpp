#include "commands/resolve.hpp"

#include <algorithm>
#include <utility>

#include "author/adoption.hpp"
#include "author/merged_records.hpp"
#include "author/notes.hpp"
#include "author/ownership.hpp"
#include "author/sql_author.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "history/header.hpp"
#include "history/ordinals.hpp"
#include "history/schema_record.hpp"
#include "project/history_problems.hpp"

namespace varve {
namespace {

/// Takes a declaration out of the record, so that `generate` sees it as new and fits it to the history.
void forget(Table& table, const Difference& difference) {
  const auto is_named = [&](const auto& member) { return member.name == difference.name; };
  switch (difference.part) {
    case Difference::Part::column:
      std::erase_if(table.columns, is_named);
      break;
    case Difference::Part::foreign_key:
      std::erase_if(table.foreign_keys,
                    [&](const ForeignKey& key) { return join(key.columns, "+") == difference.name; });
      break;
    case Difference::Part::primary_key:
      table.primary_key = {};
      break;
    default:
      std::erase_if(table.indexes, is_named);
      std::erase_if(table.checks, is_named);
  }
}

/// Records what a branch declared, the history still has and the models lack, so that `generate` drops it.
void add_leftovers(Table& table, const Table& side, const Table& built) {
  const auto add = [&]<class Member>(std::vector<Member> Table::* list, auto identity) {
    for (const Member& member : side.*list) {
      const auto is_it = [&](const Member& each) { return each.*identity == member.*identity; };
      if (std::ranges::any_of(built.*list, is_it) && std::ranges::none_of(table.*list, is_it))
        (table.*list).push_back(member);
    }
  };
  add(&Table::columns, &Column::name);
  add(&Table::indexes, &Index::name);
  add(&Table::foreign_keys, &ForeignKey::columns);
  add(&Table::checks, &Check::name);
}

/// The models as far as the history agrees with them.
RecordedSchema reconciled(const Desired& desired, const std::vector<RecordedSchema>& sides,
                          const Schema& built, const std::vector<Difference>& unmade) {
  RecordedSchema result;
  for (const std::string& name : desired.order) {
    if (built.tables.contains(name)) result.add(desired.schema.tables.at(name));
  }
  for (const RecordedSchema& side : sides) {
    for (const std::string& name : side.order) {
      const Table* real = find_in(built.tables, name);
      if (real == nullptr) continue;
      // A table that only one side still has, and no model, was retired by the other with `--keep`.
      const auto has_it = [&](const RecordedSchema& each) { return each.schema.tables.contains(name); };
      if (Table* table = find_in(result.schema.tables, name)) {
        add_leftovers(*table, side.schema.tables.at(name), *real);
      } else if (std::ranges::all_of(sides, has_it)) {
        result.add(side.schema.tables.at(name));
      }
    }
  }
  for (const Difference& difference : unmade) {
    if (Table* table = find_in(result.schema.tables, difference.table)) forget(*table, difference);
  }
  return result;
}

void replay_merged(Rehearsal& rehearsal, const History& history, const std::vector<std::string>& overlaps) {
  try {
    rehearsal.check_definitions();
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

ResolveResult rewrite_records(const Project& project, const Models& models) {
  HistoryStore store(project, HistoryStore::Access::write);
  const History& history = store.history();
  MergedRecords records = read_merged_records(store, models.plan, project.dialect());
  throw_if_any(same_name_conflicts(records, history));
  throw_if_any(history_problems(project, history, merged_checksums(records, history)));
  ResolveResult result{.overlaps = overlaps(records, history)};
  for (const Diagnostic& flaw : order_flaws(history)) {
    const auto lists_it = [&](const Checksums& side) {
      return flaw.location && side.contains(flaw.location->file);
    };
    if (!std::ranges::all_of(records.checksums, lists_it)) project.observer().warn(as_warning(flaw));
  }

  const Schema& wanted = models.desired.schema;
  Rehearsal rehearsal(project);
  const SqlRequest of_sql{
      .files = project.schema_files(), .models = models.desired, .recorded = records.state.sql};
  std::optional<SqlAuthor> sql;
  if (project.has_sql_schema()) sql.emplace(project, rehearsal, of_sql);
  const Schema& spelled = rehearsal.spell(wanted, table_names(wanted));
  replay_merged(rehearsal, history, result.overlaps);
  const Schema built = rehearsal.db().introspect();
  if (sql) {
    for (const Change& change : sql->outstanding()) result.pending.push_back(summarize(change));
    if (result.pending.empty()) records.state.sql = sql->record();
  }

  std::vector<Difference> unmade;
  for (Difference& difference : shortfalls(built, spelled, {project.dialect(), Strictness::meaning})) {
    // Where varve has never looked at the history, what differs without being absent was inherited.
    const bool inherited = !records.varve_has_generated && difference.kind != Difference::Kind::missing;
    if (inherited) records.state.adopted[difference.table].insert(difference);
    if (!is_adopted(records.state, difference)) unmade.push_back(std::move(difference));
  }
  const RecordedSchema recorded = reconciled(models.desired, records.schemas, built, unmade);
  HistoryUpdate update{.state = std::move(records.state),
                       .schema = schema_json(recorded.schema, recorded.order)};
  if (!wanted.tables.empty() || !records.snapshot.empty())
    update.snapshot = models.plan.snapshot(recorded, {store.snapshot_record().name, records.snapshot});
  result.rewritten = store.commit(std::move(update));
  return result;
}

}  // namespace

ResolveResult resolve(const Context& context) {
  const Project project(context);
  Models models = project.read_models();
  ResolveResult result = rewrite_records(project, models);
  const HistoryStore store(project, HistoryStore::Access::read);
  for (const Change& change :
       make_request(project, store.history(), std::move(models.desired), last_generated(store, models.plan),
                    {}, Scope::changed_tables, Notes(project, store.state()).steps())
           .changes()) {
    result.pending.push_back(describe(change));
  }
  return result;
}

}  // namespace varve
