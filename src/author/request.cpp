#include "author/request.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "apply/source.hpp"
#include "base/values.hpp"
#include "diff/changes_between.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/rules/rules.hpp"
#include "history/older_snapshots.hpp"

namespace varve {
namespace {

[[noreturn]] void refuse_flag(std::string_view flag, const std::string& value, const std::string& problem,
                              std::string hint) {
  throw Error({.code = "bad-option",
               .message = fmt::format("--{} {}: {}", flag, value, problem),
               .hint = std::move(hint)});
}

void add_rename(Hints& hints, const std::string& flag, const Plan& before, const Plan& models) {
  const auto refuse = [&](const std::string& problem) {
    refuse_flag("rename", flag, problem,
                "write TABLE.OLD=NEW for a column or OLD=NEW for a table, with the names of the database");
  };
  const std::size_t equals = flag.find('=');
  if (equals == std::string::npos) refuse("there is no `=`");
  const std::size_t dot = flag.substr(0, equals).find('.');
  const bool of_column = dot != std::string::npos;
  const std::string to = flag.substr(equals + 1);
  const std::string from = of_column ? flag.substr(dot + 1, equals - dot - 1) : flag.substr(0, equals);
  const std::string table = of_column ? flag.substr(0, dot) : to;

  const PlanTable* model = find_named(models.tables, table);
  if (model == nullptr) refuse("no model has the table " + table);
  const PlanTable* old = find_named(before.tables, table);
  if (!of_column) {
    if (!before.tables.empty() && old == nullptr && find_named(before.tables, from) == nullptr)
      refuse("there was no table " + from);
    hints.tables_renamed_from[table] = from;
    return;
  }
  if (find_named(model->columns, to) == nullptr)
    refuse(fmt::format("the model of {} has no column {}", table, to));
  if (old != nullptr && find_named(old->columns, from) == nullptr &&
      find_named(old->columns, to) == nullptr) {
    refuse(fmt::format("{} had no column {}", table, from));
  }
  hints.columns[{table, to}].renamed_from = from;
}

using ColumnName = std::pair<std::string, std::string>;
using MovesMade = std::map<ColumnName, std::set<std::pair<std::string, std::string>>>;

/// A squash repeats renames, so the moves stay under a column's old name too.
void follow_moves(MovesMade& made, const Change& change) {
  if (const auto* alter = std::get_if<AlterColumn>(&change);
      alter != nullptr && !alter->renamed_values.empty())
    made[{alter->table, alter->after.name}].insert(alter->renamed_values.begin(),
                                                   alter->renamed_values.end());
  const auto* column = std::get_if<RenameColumn>(&change);
  const auto* table = std::get_if<RenameTable>(&change);
  if (column == nullptr && table == nullptr) return;
  for (const auto& [name, moves] : MovesMade(made)) {
    if (table != nullptr && name.first == table->from)
      made[{table->to, name.second}].insert(moves.begin(), moves.end());
    if (column != nullptr && name == ColumnName(column->table, column->from))
      made[{column->table, column->to}].insert(moves.begin(), moves.end());
  }
}

/// Only the history can tell whether the rows of a value that the enum still has were moved.
void recall_moves(Hints& hints, const Plan& models, const History& history) {
  const auto keeps_a_moved_value = [](const PlanColumn& column) {
    return std::ranges::any_of(column.renamed_values,
                               [&](const auto& move) { return contains(column.enum_values, move.first); });
  };
  if (std::ranges::none_of(models.tables, [&](const PlanTable& table) {
        return std::ranges::any_of(table.columns, keeps_a_moved_value);
      }))
    return;
  std::vector<ApplicationFile> files = history.archived;
  append(files, history.application);
  std::ranges::sort(files, {}, &ApplicationFile::name);
  MovesMade made;
  for (const ApplicationFile& file : files) {
    for (const Change& change : read_header(file).changes) follow_moves(made, change);
  }
  for (const auto& [to, from] : hints.tables_renamed_from) follow_moves(made, RenameTable{from, to});
  for (auto& [name, hint] : hints.columns) {
    if (!hint.renamed_from.empty())
      follow_moves(made, RenameColumn{name.first, hint.renamed_from, name.second});
    hint.moves_made = made[name];
  }
}

/// A key takes its parent's enum, so its rows must move with the parent's.
void pass_on_renamed_values(Hints& hints, const Plan& models) {
  for (const PlanTable& table : models.tables) {
    for (const PlanColumn& column : table.columns) {
      if (!column.references || column.enum_values.empty()) continue;
      const ColumnHint* parent =
          find_in(hints.columns, std::pair(column.references->table, column.references->column));
      if (parent == nullptr) continue;
      ColumnHint& hint = hints.columns[{table.name, column.name}];
      hint.renamed_values.insert(parent->renamed_values.begin(), parent->renamed_values.end());
      hint.moves_made.insert(parent->moves_made.begin(), parent->moves_made.end());
    }
  }
}

/// What leaves the snapshot here is never dropped. Returns whether anything may have.
bool let_go(const Project& project, Plan& before, const Plan& models, const Hints& hints,
            const std::vector<std::string>& keep) {
  Protected kept = project.protected_from_dropping(before, models);
  for (const std::string& table : keep) {
    if (find_named(models.tables, table) != nullptr)
      refuse_flag("keep", table, "a model still has this table", "remove the model first");
    if (find_named(before.tables, table) == nullptr) {
      refuse_flag("keep", table, "no model had this table", "name it as the database does");
    }
    kept.tables.insert(table);
  }
  for (const auto& [to, from] : hints.tables_renamed_from) kept.tables.erase(from);
  std::erase_if(before.tables, [&](const PlanTable& table) { return kept.tables.contains(table.name); });
  for (PlanTable& table : before.tables) {
    std::erase_if(table.columns,
                  [&](const PlanColumn& column) { return kept.columns.contains({table.name, column.name}); });
  }
  return !kept.tables.empty() || !kept.columns.empty();
}

/// The physical form of the tables of `plan` that `other` does not have just so.
Schema changed_tables(const Plan& plan, const Plan& other) {
  const auto others = by_name(other);
  Schema schema;
  for (const PlanTable& table : plan.tables) {
    const auto* twin = find_in(others, table.name);
    if (twin == nullptr || **twin != table)
      follow(plan.dialect, CreateTable{physical_form(plan.dialect, table)}, schema);
  }
  return schema;
}

}  // namespace

Trust trust_in(const HistoryStore& store) {
  if (!store.snapshot_record().text || store.state().snapshot_hash.empty()) return Trust::none;
  if (!store.snapshot_is_ours()) return Trust::snapshot_changed;
  return store.files_are_as_recorded() ? Trust::full : Trust::files_changed;
}

Changes Request::changes() const {
  return changes_between(intent.dialect, intent.before, merge(intent, intent.before, intent.wanted),
                         intent.hints);
}

Request make_request(const Project& project, const HistoryStore& store, Plan models,
                     const GenerateOptions& options, Scope scope) {
  std::optional<Snapshot> stored = store.snapshot();
  Request request{.intent = {.dialect = models.dialect, .catch_up = options.catch_up || options.from_db},
                  .trust = trust_in(store),
                  .has_snapshot = stored.has_value()};
  Snapshot old = stored ? std::move(*stored) : Snapshot{.plan = {.dialect = models.dialect}};
  Plan& before = old.plan;
  Intent& intent = request.intent;
  for (const PlanTable& table : models.tables) {
    intent.hints.add(table);
    request.order.push_back(table.name);
  }
  for (const std::string& flag : options.renames) add_rename(intent.hints, flag, before, models);
  recall_moves(intent.hints, models, store.history());
  pass_on_renamed_values(intent.hints, models);
  if (request.trust < Trust::files_changed) modernize(before, models);
  request.lets_go = let_go(project, before, models, intent.hints, options.keep);

  // A table's rename reaches the keys that point at it, even in models that read the same as before.
  const bool renames_a_table = std::ranges::any_of(intent.hints.tables_renamed_from, [&](const auto& rename) {
    return find_named(before.tables, rename.first) == nullptr;
  });
  const bool whole =
      scope == Scope::every_table || request.trust != Trust::full || intent.catch_up || renames_a_table;
  intent.wanted = whole ? physical_form(models) : changed_tables(models, before);
  intent.before = whole ? physical_form(before) : changed_tables(before, models);
  keep_order(models, before);
  request.snapshot = {std::move(models), std::move(old.updated_at)};
  return request;
}

}  // namespace varve
