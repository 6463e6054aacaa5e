#include "lint/reading.hpp"

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/changes_between.hpp"
#include "schema/dependencies.hpp"
#include "sql/effects.hpp"
#include "sql/expression.hpp"
#include "sql/row_change.hpp"

namespace varve {
namespace {

/// A statement may spell a name in another case, and leave out its schema. Empty if there is no such table.
std::string table_called(const Schema& schema, const QualifiedName& name) {
  const auto names = std::views::keys(schema.tables);
  for (const std::string& spelling : {name.qualifier + "." + name.name, name.name}) {
    if (schema.tables.contains(spelling)) return spelling;
    if (const std::string* found =
            find_where(names, [&](const std::string& each) { return equal_ignoring_case(each, spelling); }))
      return *found;
  }
  const std::string* elsewhere =
      find_where(names, [&](const std::string& each) { return each.ends_with("." + name.name); });
  return elsewhere != nullptr && name.qualifier.empty() ? *elsewhere : "";
}

const Column* column_called(const Schema& schema, const std::string& table, const std::string& name) {
  const Table* found = find_in(schema.tables, table);
  return found == nullptr ? nullptr : find_where(found->columns, [&](const Column& each) {
    return equal_ignoring_case(each.name, name);
  });
}

Hints renames_in(const std::vector<Effect>& effects, const Schema& before, const Schema& after) {
  Hints hints;
  for (const Effect& effect : effects) {
    const std::string table = table_called(before, {effect.qualifier, effect.table});
    const Column* from = column_called(before, table, effect.name);
    const Column* to = column_called(after, table, effect.new_name);
    if (effect.is(Effect::Verb::rename, Effect::Kind::column) && from != nullptr)
      hints.add(RenameColumn{table, from->name, to != nullptr ? to->name : effect.new_name});
  }
  for (const Effect& effect : effects) {
    if (!effect.is(Effect::Verb::rename, Effect::Kind::table)) continue;
    const std::string from = table_called(before, {effect.qualifier, effect.name});
    const std::string to = table_called(after, {effect.qualifier, effect.new_name});
    hints.add(RenameTable{from.empty() ? effect.name : from, to.empty() ? effect.new_name : to});
  }
  // One that has moved to another schema.
  for (const auto& [name, table] : after.tables) {
    if (before.tables.contains(name)) continue;
    for (const auto& [old_name, old] : before.tables) {
      if (!after.tables.contains(old_name) &&
          without_schema(old.name, old.schema) == without_schema(table.name, table.schema) &&
          old.columns == table.columns)
        hints.tables_renamed_from.try_emplace(name, old_name);
    }
  }
  return hints;
}

/// What is dropped and made again in one statement looks untouched.
Changes hidden_drops(const std::vector<Effect>& effects, const Schema& before, const Schema& after) {
  Changes drops;
  for (const Effect& effect : effects) {
    const std::string table = table_called(before, {effect.qualifier, effect.table});
    if (!after.tables.contains(table) || effect.temporary) continue;
    if (effect.kind == Effect::Kind::table && (effect.verb == Effect::Verb::drop || effect.replaces))
      drops.emplace_back(DropTable{before.tables.at(table)});
    const Column* column = column_called(before, table, effect.name);
    if (effect.is(Effect::Verb::drop, Effect::Kind::column) && column != nullptr &&
        column_called(after, table, effect.name) != nullptr)
      drops.emplace_back(DropColumn{table, *column});
  }
  return drops;
}

void add_statements_in(Dialect dialect, std::string_view code, std::vector<std::string>& statements) {
  for (Cursor cursor(dialect, code); !cursor.at_end();) {
    if (cursor.accept("EXECUTE")) {
      add_statements_in(dialect, strings_in(dialect, cursor.skip_to({";"})), statements);
    } else if (cursor.at_any(
                   {"ALTER TABLE", "RENAME TABLE", "DROP TABLE", "TRUNCATE", "DELETE FROM", "UPDATE"})) {
      statements.emplace_back(cursor.skip_to({";", ")", "RETURNING"}));
    } else {
      cursor.next();
    }
  }
}

void add_with_children(const Schema& schema, const std::string& table, std::vector<std::string>& tables) {
  if (table.empty() || contains(tables, table)) return;
  tables.push_back(table);
  for (const auto& [name, child] : schema.tables) {
    if (std::ranges::count(child.foreign_keys, table, &ForeignKey::target) > 0)
      add_with_children(schema, name, tables);
  }
}

}  // namespace

std::vector<std::string> statements_within(Dialect dialect, std::string_view sql, const Schema& schema) {
  const StatementHead head = head_of(dialect, sql);
  std::vector<std::string> statements;
  if (head.verb.is("WITH") || head.runs_code) {
    add_statements_in(dialect, sql, statements);
  } else {
    statements.emplace_back(sql);
  }
  if (head.runs_code) add_statements_in(dialect, strings_in(dialect, sql), statements);
  if (!head.runs_code && head.action != StatementHead::Action::query) return statements;
  for (const Object& routine : schema.objects) {
    if (routine.is_routine() && mentions_table(dialect, sql, routine.bare_name()))
      add_statements_in(dialect, routine.body.empty() ? routine.definition : routine.body, statements);
  }
  return statements;
}

Changes changes_by(Dialect dialect, const std::vector<std::string>& statements, const Schema& before,
                   const Schema& after) {
  std::vector<Effect> effects;
  for (const std::string& statement : statements) append(effects, effects_of(dialect, statement).changes);
  Changes changes = hidden_drops(effects, before, after);
  Schema left = before;
  for (const Change& drop : changes) apply(drop, left);
  append(changes, changes_between(dialect, std::move(left), after, renames_in(effects, before, after)));
  const SchemaIndex was(before);
  const SchemaIndex is(after);
  for (const Object& object : before.objects) {
    if (is.object(object.id()) == nullptr) changes.emplace_back(ChangeObject{.before = object});
  }
  for (const Object& object : after.objects) {
    const Object* old = was.object(object.id());
    if (old == nullptr) changes.emplace_back(ChangeObject{.after = object});
    if (old != nullptr && old->kind < ObjectKind::table && old->definition != object.definition)
      changes.emplace_back(ChangeObject{*old, object});
  }
  return changes;
}

std::vector<std::string> tables_emptied_by(Dialect dialect, std::string_view statement,
                                           const Schema& schema) {
  Cursor sql(dialect, statement);
  std::vector<std::string> tables;
  const std::optional<RowChange> change = row_change_in(dialect, statement);
  if (sql.accept("TRUNCATE")) {
    sql.accept("TABLE");
    for (const std::string_view item : split_list(dialect, sql.rest())) {
      Cursor name(dialect, item);
      name.accept("ONLY");
      const std::string table = table_called(schema, name.qualified_name());
      if (sql.reaches({"CASCADE"})) add_with_children(schema, table, tables);
      tables.push_back(table);
    }
  } else if (change && sql.at("DELETE") && change->reaches_every_row(dialect)) {
    tables.push_back(table_called(schema, change->table));
  } else if (sql.at("ALTER") && sql.reaches({"DROP PARTITION", "TRUNCATE PARTITION"})) {
    tables.push_back(table_called(schema, {"", effects_of(dialect, statement).table}));
  }
  return tables;
}

std::string table_updated_by(Dialect dialect, std::string_view statement, const Schema& schema) {
  const std::optional<RowChange> change = row_change_in(dialect, statement);
  return change && !change->assigned.empty() && change->reaches_every_row(dialect)
             ? table_called(schema, change->table)
             : "";
}

}  // namespace varve
