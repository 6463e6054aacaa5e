#include "sql/effects.hpp"

#include <optional>
#include <utility>

#include "base/values.hpp"
#include "sql/cursor.hpp"

namespace varve {
namespace {

using Action = Effects::Action;
using Kind = Effect::Kind;
using Verb = Effect::Verb;

bool accept_condition(Cursor& sql) { return sql.accept_any({"IF NOT EXISTS", "IF EXISTS"}); }

bool at_constraint(const Cursor& sql) {
  return sql.at_any(
      {"CONSTRAINT", "PRIMARY KEY", "FOREIGN KEY", "UNIQUE", "CHECK", "EXCLUDE USING", "EXCLUDE ("});
}

/// KEY is an ordinary name on the other engines.
bool at_inline_index(const Cursor& sql) {
  return sql.dialect() == Dialect::mysql && sql.at_any({"INDEX", "KEY", "FULLTEXT", "SPATIAL", "UNIQUE"});
}

/// The plain columns of the next list in parentheses.
std::vector<std::string> indexed_columns(Cursor& sql) {
  sql.skip_to({"("});
  std::vector<std::string> columns;
  for (const std::string_view text : split_list(sql.dialect(), sql.parenthesized().value_or(""))) {
    Cursor part(sql.dialect(), text);
    std::string name = part.name();
    const bool plain =
        part.peek().kind != Token::Kind::symbol || part.at_end() || sql.dialect() == Dialect::mysql;
    if (plain && !name.empty()) columns.push_back(std::move(name));
  }
  return columns;
}

std::vector<std::string> defined_columns(Cursor& sql) {
  std::vector<std::string> columns;
  for (const std::string_view text : split_list(sql.dialect(), sql.parenthesized().value_or(""))) {
    Cursor item(sql.dialect(), text);
    if (!at_constraint(item) && !at_inline_index(item) && !item.at("LIKE")) columns.push_back(item.name());
  }
  return columns;
}

std::vector<std::string> referenced_tables(Cursor sql) {
  std::vector<std::string> tables;
  while (!sql.at_end()) {
    if (!sql.next().is("REFERENCES")) continue;
    std::string table = sql.qualified_name().name;
    if (!contains(tables, table)) tables.push_back(std::move(table));
  }
  return tables;
}

/// Reads past the modifiers that may stand between the verb and the kind of object, and past that kind.
void read_kind(Cursor& sql, Effect& effect) {
  effect.kind = Kind::other;
  while (!sql.at_end()) {
    const Token word = sql.next();
    if (word.is("TABLE") || word.is("TABLES")) effect.kind = Kind::table;
    if (word.is("INDEX")) effect.kind = Kind::index;
    if (word.is("TYPE")) effect.kind = Kind::type;
    if (word.is("VIEW")) effect.kind = Kind::view;
    if (word.is("TRIGGER")) effect.kind = Kind::trigger;
    if (effect.kind != Kind::other) return;

    effect.unique |= word.is("UNIQUE");
    effect.temporary |= word.is("TEMP") || word.is("TEMPORARY");
    effect.conditional |= word.is("REPLACE");
    if (word.is("DEFINER") || word.is("ALGORITHM") || word.is("SQL")) {
      sql.skip_to({"VIEW", "TRIGGER", "FUNCTION", "PROCEDURE", "EVENT"});
    } else if (!Cursor(sql.dialect(), word.text)
                    .at_any({"OR", "REPLACE", "UNIQUE", "TEMP", "TEMPORARY", "GLOBAL", "LOCAL", "UNLOGGED",
                             "VIRTUAL", "MATERIALIZED", "RECURSIVE", "CONSTRAINT", "FULLTEXT", "SPATIAL",
                             "FOREIGN", "ONLINE", "IGNORE"})) {
      return;
    }
  }
}

void read_name(Cursor& sql, Effect& effect) {
  QualifiedName name = sql.qualified_name();
  effect.temporary |= name.qualifier == (sql.dialect() == Dialect::sqlite ? "temp" : "pg_temp");
  effect.name = std::move(name.name);
  effect.qualifier = std::move(name.qualifier);
  if (effect.kind == Kind::table) effect.table = effect.name;
}

/// Reads from after the verb to after the object's name.
Effect read_subject(Cursor& sql, Verb verb, std::string_view statement) {
  Effect effect{.verb = verb, .sql = statement};
  read_kind(sql, effect);
  sql.accept("CONCURRENTLY");
  effect.conditional |= accept_condition(sql);
  if (sql.dialect() == Dialect::postgres) sql.accept("ONLY");
  if (!sql.at("ON")) read_name(sql, effect);
  return effect;
}

void read_owner(Cursor& sql, Effect& effect) {
  sql.skip_to({"ON"});
  if (!sql.accept_any({"ON ONLY", "ON"})) return;
  QualifiedName table = sql.qualified_name();
  effect.table = std::move(table.name);
  if (!table.qualifier.empty()) effect.qualifier = std::move(table.qualifier);
}

Effect read_create(Cursor& sql, std::string_view statement) {
  Effect effect = read_subject(sql, Verb::create, statement);
  if (effect.kind == Kind::table) effect.members = defined_columns(sql);
  if (effect.kind == Kind::index || effect.kind == Kind::trigger) read_owner(sql, effect);
  if (effect.kind == Kind::index) effect.members = indexed_columns(sql);
  if (effect.kind == Kind::type && sql.accept("AS ENUM")) {
    effect.members = names_in(sql.dialect(), sql.parenthesized().value_or(""));
  }
  return effect;
}

std::vector<Effect> read_drop(Cursor& sql, std::string_view statement) {
  std::vector<Effect> drops{read_subject(sql, Verb::drop, statement)};
  while (sql.accept(",")) {
    drops.push_back(drops.front());
    read_name(sql, drops.back());
  }
  if (sql.at("ON")) read_owner(sql, drops.back());
  return drops;
}

/// MySQL's RENAME TABLE a TO b, c TO d.
std::vector<Effect> read_renames(Cursor& sql, std::string_view statement) {
  std::vector<Effect> renames;
  if (!sql.accept_any({"TABLE", "TABLES"})) return renames;
  do {
    Effect& rename = renames.emplace_back(Effect{.verb = Verb::rename, .sql = statement});
    rename.conditional = accept_condition(sql);
    read_name(sql, rename);
    if (sql.accept("TO")) rename.new_name = sql.qualified_name().name;
  } while (sql.accept(","));
  return renames;
}

void read_addition(Cursor& sql, Effect& effect) {
  effect.verb = Verb::create;
  if (at_inline_index(sql)) {
    effect.kind = Kind::index;
    effect.unique = sql.accept("UNIQUE");
    sql.accept_any({"FULLTEXT", "SPATIAL"});
    sql.accept_any({"INDEX", "KEY"});
  } else if (at_constraint(sql)) {
    effect.kind = Kind::constraint;
    if (!sql.accept("CONSTRAINT") || at_constraint(sql)) return;
  } else if (sql.at("PARTITION") && sql.dialect() == Dialect::mysql) {
    effect.verb = Verb::alter;
    return;
  } else {
    effect.kind = Kind::column;
    sql.accept("COLUMN");
  }
  effect.conditional = accept_condition(sql);
  effect.name = sql.name();
  if (effect.kind == Kind::index) effect.members = indexed_columns(sql);
}

/// Reads the word that says what a DROP, RENAME or ALTER clause is about, and then its name.
void read_member(Cursor& sql, Effect& effect) {
  const bool mysql = sql.dialect() == Dialect::mysql;
  if (sql.accept_any({"CONSTRAINT", "FOREIGN KEY", "PRIMARY KEY", "CHECK"})) {
    effect.kind = Kind::constraint;
  } else if (mysql && sql.accept_any({"INDEX", "KEY"})) {
    effect.kind = Kind::index;
  } else if (mysql && sql.accept("PARTITION")) {
    effect.kind = Kind::other;
  } else {
    effect.kind = Kind::column;
    sql.accept("COLUMN");
  }
  effect.conditional = accept_condition(sql);
  effect.name = sql.name();
}

void read_rename(Cursor& sql, Effect& effect) {
  effect.verb = Verb::rename;
  const bool of_table = sql.accept_any({"TO", "AS"}) ||
                        (sql.dialect() == Dialect::mysql && !sql.at_any({"COLUMN", "INDEX", "KEY"}));
  if (!of_table) {
    read_member(sql, effect);
    sql.accept("TO");
  }
  effect.new_name = sql.qualified_name().name;
}

Effect read_clause(Dialect dialect, std::string_view clause, const std::string& table) {
  Effect effect{.verb = Verb::alter, .name = table, .table = table, .sql = clause};
  Cursor sql(dialect, clause);
  if (sql.accept("ADD")) {
    effect.name.clear();
    read_addition(sql, effect);
  } else if (sql.accept("DROP")) {
    effect.verb = Verb::drop;
    read_member(sql, effect);
  } else if (sql.accept("RENAME")) {
    read_rename(sql, effect);
  } else if (sql.accept("CHANGE")) {
    read_member(sql, effect);
    if (std::string name = sql.name(); name != effect.name) {
      effect.verb = Verb::rename;
      effect.new_name = std::move(name);
    }
  } else if (sql.accept_any({"ALTER", "MODIFY", "VALIDATE"})) {
    read_member(sql, effect);
  }
  return effect;
}

std::vector<Effect> read_alter(Cursor& sql, std::string_view statement) {
  Effect subject = read_subject(sql, Verb::alter, statement);
  if (subject.kind == Kind::table) {
    std::vector<Effect> clauses;
    for (const std::string_view clause : split_list(sql.dialect(), sql.rest())) {
      clauses.push_back(read_clause(sql.dialect(), clause, subject.table));
      clauses.back().temporary = subject.temporary;
      clauses.back().qualifier = subject.qualifier;
    }
    return clauses;
  }
  if (sql.accept("ON")) subject.table = sql.qualified_name().name;
  if (sql.accept("RENAME TO")) {
    subject.verb = Verb::rename;
    subject.new_name = sql.name();
  } else if (sql.accept("ADD VALUE")) {
    subject.conditional = accept_condition(sql);
    subject.members = {sql.name()};
  }
  return {std::move(subject)};
}

std::optional<std::vector<Effect>> read_definition(Cursor sql, std::string_view statement) {
  if (sql.accept("CREATE")) return std::vector{read_create(sql, statement)};
  if (sql.accept("ALTER")) return read_alter(sql, statement);
  if (sql.accept("DROP")) return read_drop(sql, statement);
  if (sql.accept("RENAME")) return read_renames(sql, statement);
  if (sql.accept("COMMENT")) return std::vector<Effect>{};
  return std::nullopt;
}

std::optional<QualifiedName> written_table(Cursor& sql) {
  if (!sql.accept_any({"INSERT", "UPDATE", "DELETE", "REPLACE", "MERGE", "TRUNCATE", "COPY", "LOAD DATA"})) {
    return std::nullopt;
  }
  if (sql.accept("OR")) sql.next();
  if (sql.at_any({"INFILE", "LOCAL INFILE"})) sql.skip_to({"INTO"});
  while (sql.at_any({"LOW_PRIORITY", "HIGH_PRIORITY", "IGNORE", "INTO", "FROM", "TABLE", "ONLY"})) sql.next();
  return sql.qualified_name();
}

/// Passes over common table expressions. Gives the table that one of them writes to, if any does.
std::optional<QualifiedName> skip_with(Cursor& sql) {
  std::optional<QualifiedName> written;
  while (!sql.at_end() &&
         !sql.at_any({"SELECT", "INSERT", "UPDATE", "DELETE", "REPLACE", "MERGE", "VALUES"})) {
    if (Cursor inside = sql; !written && inside.accept("(")) written = written_table(inside);
    sql.skip();
  }
  return written;
}

Action action_of(Cursor sql) {
  if (sql.at_any({"SELECT", "VALUES", "SHOW", "EXPLAIN", "TABLE", "("})) return Action::query;
  if (sql.at_any({"SET", "RESET", "PRAGMA", "USE"})) return Action::setting;
  if (sql.at_any({"BEGIN NOT", "COMMIT PREPARED", "ROLLBACK PREPARED"})) return Action::other;
  if (sql.at_any({"BEGIN", "START TRANSACTION"})) return Action::begin;
  if (sql.at_any({"COMMIT", "END"})) return Action::commit;
  if (sql.at_any({"SAVEPOINT", "RELEASE"})) return Action::savepoint;
  if (!sql.accept_any({"ROLLBACK", "ABORT"})) return Action::other;
  sql.accept_any({"TRANSACTION", "WORK"});
  return sql.at("TO") ? Action::savepoint : Action::rollback;
}

}  // namespace

Effects effects_of(Dialect dialect, std::string_view statement) {
  Cursor sql(dialect, statement);
  if (auto changes = read_definition(sql, statement)) {
    Effects effects{.action = Action::schema, .changes = std::move(*changes)};
    if (effects.changes.empty()) return effects;
    const Effect& first = effects.changes.front();
    effects.table = first.table;
    if (!first.table.empty() && first.kind != Kind::trigger) effects.references = referenced_tables(sql);
    return effects;
  }
  std::optional<QualifiedName> written = sql.accept("WITH") ? skip_with(sql) : std::nullopt;
  if (auto table = written_table(sql)) written = std::move(table);
  if (written)
    return {.action = Action::data,
            .table = std::move(written->name),
            .qualifier = std::move(written->qualifier)};
  return {.action = action_of(sql)};
}

}  // namespace varve
