#include "author/request.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "apply/source.hpp"
#include "base/values.hpp"
#include "diff/changes_between.hpp"
#include "diff/remembered_hints.hpp"
#include "history/schema_record.hpp"

namespace varve {
namespace {

[[noreturn]] void refuse_flag(std::string_view flag, const std::string& value, const std::string& problem,
                              std::string hint) {
  throw Error({.code = "bad-option",
               .message = fmt::format("--{} {}: {}", flag, value, problem),
               .hint = std::move(hint)});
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

const Column* find_column(const Schema& schema, const ColumnName& name) {
  const Table* table = find_in(schema.tables, name.first);
  return table != nullptr ? find_named(table->columns, name.second) : nullptr;
}

/// Only the history can tell whether the rows of a value that the enum still has were moved.
void recall_moves(Hints& hints, const Schema& wanted, const History& history, const Changes& steps) {
  const auto keeps_a_moved_value = [&](const auto& hint) {
    const Column* column = find_column(wanted, hint.first);
    return column != nullptr && std::ranges::any_of(hint.second.renamed_values, [&](const auto& move) {
             return contains(column->type.values, move.first);
           });
  };
  if (std::ranges::none_of(hints.columns, keeps_a_moved_value)) return;
  std::vector<ApplicationFile> files = history.archived;
  append(files, history.application);
  std::ranges::sort(files, {}, &ApplicationFile::name);
  MovesMade made;
  for (const ApplicationFile& file : files) {
    for (const Change& change : read_header(file).changes) follow_moves(made, change);
  }
  for (const Change& step : steps) follow_moves(made, step);
  for (const auto& [to, from] : hints.tables_renamed_from) follow_moves(made, RenameTable{from, to});
  for (auto& [name, hint] : hints.columns) {
    if (!hint.renamed_from.empty())
      follow_moves(made, RenameColumn{name.first, hint.renamed_from, name.second});
    hint.moves_made = made[name];
  }
}

/// A key takes its parent's enum, so its rows must move with the parent's.
void pass_on_renamed_values(Hints& hints, const Desired& desired) {
  if (hints.columns.empty()) return;
  for (const std::string& table : desired.order) {
    for (const ForeignKey& key : desired.schema.tables.at(table).foreign_keys) {
      if (key.columns.size() != 1 || key.target_columns.size() != 1) continue;
      const ColumnName name(table, key.columns.front());
      const Column* column = find_column(desired.schema, name);
      const ColumnHint* parent = find_in(hints.columns, ColumnName(key.target, key.target_columns.front()));
      if (parent == nullptr || column == nullptr || column->type.values.empty()) continue;
      ColumnHint& hint = hints.columns[name];
      hint.renamed_values.insert(parent->renamed_values.begin(), parent->renamed_values.end());
      hint.moves_made.insert(parent->moves_made.begin(), parent->moves_made.end());
    }
  }
}

/// The old names in the flags are checked against `before`, unless that is empty.
Hints given_hints(const History& history, const Schema& before, const Desired& desired,
                  const GenerateOptions& options, const Changes& steps) {
  Hints hints = desired.hints;
  for (const std::string& flag : options.renames) add_rename(hints, flag, before, desired.schema);
  recall_moves(hints, desired.schema, history, steps);
  pass_on_renamed_values(hints, desired);
  return hints;
}

Hints hints_with_steps(Dialect dialect, const History& history, const Schema& before, const Desired& desired,
                       const GenerateOptions& options, const Changes& steps) {
  if (steps.empty()) return given_hints(history, before, desired, options, {});
  Recollection recollection =
      recollect(dialect, steps, before, desired.schema, given_hints(history, {}, desired, options, steps));
  if (recollection.blocked.empty()) return std::move(recollection.hints);
  throw Error({.code = "name-in-use",
               .message = fmt::format("{} has taken over the name of another, which takes two migrations",
                                      recollection.blocked.front()),
               .hint = options.amend
                           ? "run `varve generate` without --amend, which appends the change"
                           : "give it a spare name in its model, and generate for this dialect with "
                             "`--rename`; then rename it back in the same way"});
}

void disown_column(Table& table, const std::string& column) {
  std::erase_if(table.columns, [&](const Column& each) { return each.name == column; });
  std::erase_if(table.foreign_keys, [&](const ForeignKey& key) {
    if (!contains(key.columns, column)) return false;
    // An index that is named after a key was made only to serve it.
    std::erase_if(table.indexes, [&](const Index& index) { return index.name == key.name; });
    return true;
  });
}

/// Takes out of `before` what no model has any more, but must not be dropped. Returns whether there was any.
bool disown_kept(const Project& project, Schema& before, const Desired& desired, const Hints& hints,
                 const std::vector<std::string>& keep) {
  Protected kept = project.protected_from_dropping(before, desired);
  for (const std::string& table : keep) {
    if (desired.schema.tables.contains(table))
      refuse_flag("keep", table, "a model still has this table", "remove the model first");
    if (!before.tables.contains(table))
      refuse_flag("keep", table, "no model had this table", "name it as the database does");
    kept.tables.insert(table);
  }
  for (const auto& [to, from] : hints.tables_renamed_from) kept.tables.erase(from);
  if (kept.tables.empty() && kept.columns.empty()) return false;
  for (const auto& [table, column] : kept.columns) disown_column(before.tables.at(table), column);
  for (auto& [name, table] : std::exchange(before, {}).tables) {
    if (!kept.tables.contains(name)) add_table(before, std::move(table));
  }
  return true;
}

/// The tables of `schema` that differ in `other`, and those with a hint, which can ask for a change by
/// itself.
Schema changed_tables(const Schema& schema, const Schema& other, const Hints& hints) {
  std::set<std::string_view> hinted;
  for (const auto& [table, from] : hints.tables_renamed_from) hinted.insert(table);
  for (const auto& [column, hint] : hints.columns) hinted.insert(column.first);
  Schema changed;
  for (const auto& [name, table] : schema.tables) {
    const Table* counterpart = find_in(other.tables, name);
    if (counterpart == nullptr || *counterpart != table || hinted.contains(name)) add_table(changed, table);
  }
  return changed;
}

}  // namespace

void add_rename(Hints& hints, const std::string& flag, const Schema& before, const Schema& models) {
  const auto refuse = [&](const std::string& problem) {
    refuse_flag("rename", flag, problem,
                "write TABLE.OLD=NEW for a column or OLD=NEW for a table, with the names of the database");
  };
  const std::size_t equals = flag.find('=');
  if (equals == std::string::npos) refuse("there is no `=`");
  const std::size_t dot = flag.substr(0, equals).rfind('.');
  const bool of_column = dot != std::string::npos;
  const std::string to = flag.substr(equals + 1);
  const std::string from = of_column ? flag.substr(dot + 1, equals - dot - 1) : flag.substr(0, equals);
  const std::string table = of_column ? flag.substr(0, dot) : to;

  const Table* model = find_in(models.tables, table);
  if (model == nullptr) refuse("the schema has no table " + table);
  const Table* old = find_in(before.tables, table);
  if (!of_column) {
    if (!before.tables.empty() && old == nullptr && !before.tables.contains(from))
      refuse("there was no table " + from);
    hints.tables_renamed_from[table] = from;
    return;
  }
  if (find_named(model->columns, to) == nullptr)
    refuse(fmt::format("the schema has no column {}.{}", table, to));
  if (old != nullptr && find_named(old->columns, from) == nullptr &&
      find_named(old->columns, to) == nullptr) {
    refuse(fmt::format("{} had no column {}", table, from));
  }
  hints.columns[{table, to}].renamed_from = from;
}

Changes Request::changes() const {
  return changes_between(intent.dialect, intent.before, merge(intent, intent.before, intent.wanted),
                         intent.hints);
}

Request make_request(const Project& project, const History& history, Desired desired, LastGenerated last,
                     const GenerateOptions& options, Scope scope, const Changes& steps) {
  Request request{.intent = {.dialect = project.dialect(),
                             .hints = hints_with_steps(project.dialect(), history, last.recorded.schema,
                                                       desired, options, steps),
                             .catch_up = options.catch_up || options.from_db},
                  .trust = last.trust,
                  .has_before = last.exists(),
                  .order = desired.order,
                  .origins = std::move(desired.origins),
                  .widened_indexes = std::move(desired.widened_indexes)};
  Intent& intent = request.intent;
  Schema& before = last.recorded.schema;
  const bool disowns = disown_kept(project, before, desired, intent.hints, options.keep);

  // A table's rename reaches the keys that point at it, even in models that read the same as before.
  const bool renames_a_table = std::ranges::any_of(intent.hints.tables_renamed_from, [&](const auto& rename) {
    return !before.tables.contains(rename.first);
  });
  if (scope == Scope::every_table || request.trust != Trust::full || intent.catch_up || renames_a_table) {
    request.record = schema_json(desired.schema, desired.order);
    intent.wanted = std::move(desired.schema);
    intent.before = std::move(before);
    return request;
  }
  intent.wanted = changed_tables(desired.schema, before, intent.hints);
  intent.before = changed_tables(before, desired.schema, intent.hints);
  const bool is_as_recorded = last.source == LastGenerated::Source::record &&
                              last.recorded.order == desired.order && intent.wanted.tables.empty() &&
                              !disowns && steps.empty();
  if (!is_as_recorded) request.record = schema_json(desired.schema, desired.order);
  return request;
}

Changes steps_to_note(Dialect dialect, const History& history, const Schema& recorded, const Desired& desired,
                      const GenerateOptions& options, const Changes& steps) {
  return recollect(dialect, steps, recorded, desired.schema,
                   given_hints(history, {}, desired, options, steps))
      .new_steps;
}

}  // namespace varve
