#include "sql/effects.hpp"

#include <optional>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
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

const Syntax& grammar(const Cursor& sql) { return syntax_of(sql.dialect()); }

bool at_inline_index(const Cursor& sql) {
  return grammar(sql).index_clauses && sql.at_any({"INDEX", "KEY", "FULLTEXT", "SPATIAL", "UNIQUE"});
}

/// The plain columns of the next list in parentheses.
std::vector<std::string> indexed_columns(Cursor& sql) {
  sql.skip_to({"("});
  std::vector<std::string> columns;
  for (const std::string_view text : split_list(sql.dialect(), sql.parenthesized().value_or(""))) {
    Cursor part(sql.dialect(), text);
    std::string name = part.name();
    const bool plain =
        part.peek().kind != Token::Kind::symbol || part.at_end() || grammar(sql).index_prefixes;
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

/// Finds what may stand anywhere in a definition, in one pass.
void read_anywhere(Cursor sql, Effects& effects) {
  const bool alters = effects.verb.is("ALTER");
  while (!sql.at_end()) {
    const Token word = sql.next();
    effects.sets_counter |= alters && (word.is("RESTART") || (word.is("AUTO_INCREMENT") && sql.at("=")));
    if (!word.is("REFERENCES")) continue;
    std::string table = sql.qualified_name().name;
    if (!contains(effects.references, table)) effects.references.push_back(std::move(table));
  }
}

Kind kind_named(const Token& word) {
  if (word.is("TABLE") || word.is("TABLES")) return Kind::table;
  if (word.is("INDEX")) return Kind::index;
  if (word.is("TYPE")) return Kind::type;
  if (word.is("VIEW")) return Kind::view;
  return word.is("TRIGGER") ? Kind::trigger : Kind::other;
}

/// Reads from after the verb to after the kind of object, with the modifiers in between. Gives those words.
std::string read_kind(Cursor& sql, Effect& effect) {
  effect.conditional = effect.replaces = sql.accept("OR REPLACE");
  std::string words;
  const auto take = [&] {
    const Token word = sql.next();
    words += (words.empty() ? "" : " ") + lower(word.text);
    return word;
  };
  while (kind_named(sql.peek()) == Kind::other) {
    if (sql.at_any({"DEFINER", "ALGORITHM", "SQL"})) {
      take();
      sql.skip_to({"VIEW", "TRIGGER", "FUNCTION", "PROCEDURE", "EVENT"});
    } else if (sql.at_any({"UNIQUE", "TEMP", "TEMPORARY", "GLOBAL", "LOCAL", "UNLOGGED", "VIRTUAL",
                           "MATERIALIZED", "RECURSIVE", "CONSTRAINT", "FULLTEXT", "SPATIAL", "FOREIGN",
                           "ONLINE", "IGNORE"})) {
      const Token modifier = take();
      effect.unique |= modifier.is("UNIQUE");
      effect.temporary |= modifier.is("TEMP") || modifier.is("TEMPORARY");
    } else {
      break;
    }
  }
  effect.kind = kind_named(sql.peek());
  if (sql.at_any({"EVENT TRIGGER", "AGGREGATE FUNCTION", "USER MAPPING", "UNDO TABLESPACE", "RESOURCE GROUP",
                  "LOGFILE GROUP"}))
    take();
  take();
  return words;
}

void read_name(Cursor& sql, Effect& effect) {
  QualifiedName name = sql.qualified_name();
  effect.temporary |=
      !name.qualifier.empty() && name.qualifier == capabilities_of(sql.dialect()).temporary_schema;
  effect.name = std::move(name.name);
  effect.qualifier = std::move(name.qualifier);
  if (effect.kind == Kind::table) effect.table = effect.name;
}

void read_subject(Cursor& sql, Effect& effect) {
  sql.accept("CONCURRENTLY");
  effect.conditional |= accept_condition(sql);
  if (grammar(sql).only_keyword) sql.accept("ONLY");
  if (!sql.at("ON")) read_name(sql, effect);
}

void read_owner(Cursor& sql, Effect& effect) {
  sql.skip_to({"ON"});
  if (!sql.accept_any({"ON ONLY", "ON"})) return;
  QualifiedName table = sql.qualified_name();
  effect.table = std::move(table.name);
  if (!table.qualifier.empty()) effect.qualifier = std::move(table.qualifier);
}

// Each of these goes on from after the name of the statement's subject.

Effect read_create(Cursor& sql, Effect effect) {
  if (effect.kind == Kind::table) effect.members = defined_columns(sql);
  if (effect.kind == Kind::index || effect.kind == Kind::trigger) read_owner(sql, effect);
  if (effect.kind == Kind::index) effect.members = indexed_columns(sql);
  if (effect.kind == Kind::type && sql.accept("AS ENUM")) {
    effect.is_enum = true;
    effect.members = names_in(sql.dialect(), sql.parenthesized().value_or(""));
  }
  return effect;
}

std::vector<Effect> read_drop(Cursor& sql, Effect subject) {
  subject.cascades = sql.reaches({"CASCADE"});
  std::vector<Effect> drops{std::move(subject)};
  while (sql.accept(",")) {
    drops.push_back(drops.front());
    read_name(sql, drops.back());
  }
  if (sql.at("ON")) read_owner(sql, drops.back());
  return drops;
}

/// MySQL's RENAME TABLE a TO b, c TO d.
std::vector<Effect> read_renames(Cursor& sql, Effect rename) {
  std::vector<Effect> renames;
  while (rename.kind == Kind::table && sql.accept("TO")) {
    rename.new_name = sql.qualified_name().name;
    renames.push_back(rename);
    if (sql.accept(",")) read_name(sql, rename);
  }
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
  } else if (sql.at("PARTITION") && grammar(sql).partition_clauses) {
    effect.verb = Verb::alter;
    return;
  } else {
    effect.kind = Kind::column;
    sql.accept("COLUMN");
  }
  effect.conditional = accept_condition(sql);
  effect.name = sql.name();
  if (effect.kind == Kind::index) effect.members = indexed_columns(sql);
  if (sql.at("FOREIGN KEY")) effect.key_columns = indexed_columns(sql);
}

/// Reads the word that says what a DROP, RENAME or ALTER clause is about, and then its name.
void read_member(Cursor& sql, Effect& effect) {
  if (sql.accept_any({"CONSTRAINT", "FOREIGN KEY", "PRIMARY KEY", "CHECK"})) {
    effect.kind = Kind::constraint;
  } else if (grammar(sql).index_clauses && sql.accept_any({"INDEX", "KEY"})) {
    effect.kind = Kind::index;
  } else if (grammar(sql).partition_clauses && sql.accept("PARTITION")) {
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
  const bool of_table =
      sql.accept_any({"TO", "AS"}) || (grammar(sql).bare_rename && !sql.at_any({"COLUMN", "INDEX", "KEY"}));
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
    effect.cascades = sql.reaches({"CASCADE"});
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
    if (sql.accept_any({"TYPE", "SET DATA TYPE"})) effect.new_type = sql.skip_to({"USING", "COLLATE"});
  }
  return effect;
}

std::vector<Effect> read_alter(Cursor& sql, Effect subject) {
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
  } else if (sql.accept("ATTACH PARTITION")) {
    subject.members = {sql.qualified_name().name};
  }
  return {std::move(subject)};
}

void read_definition(Cursor& sql, Effect subject, Effects& effects) {
  read_subject(sql, subject);
  const Cursor rest = sql;
  effects.if_exists = subject.conditional && subject.verb != Verb::create;
  switch (subject.verb) {
    case Verb::create:
      effects.changes = {read_create(sql, std::move(subject))};
      break;
    case Verb::alter:
      effects.changes = read_alter(sql, std::move(subject));
      break;
    case Verb::drop:
      effects.changes = read_drop(sql, std::move(subject));
      break;
    case Verb::rename:
      effects.changes = read_renames(sql, std::move(subject));
      break;
  }
  if (effects.changes.empty()) return;
  const Effect& first = effects.changes.front();
  effects.table = first.table;
  if ((!first.table.empty() && first.kind != Kind::trigger) || effects.object == "sequence")
    read_anywhere(rest, effects);
}

bool at_write(const Cursor& sql) {
  return sql.at_any({"INSERT", "UPDATE", "DELETE", "REPLACE", "MERGE", "TRUNCATE", "COPY", "LOAD DATA"});
}

std::optional<QualifiedName> written_table(Cursor& sql) {
  if (!at_write(sql)) return std::nullopt;
  if (!sql.accept("LOAD DATA")) sql.next();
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

/// See `Effects::restores_rows`. `sql` stands after the table's name.
bool restores_rows(Cursor sql, const Token& verb) {
  if (verb.is("COPY") || verb.is("TRUNCATE") || verb.is("LOAD")) return true;
  if (!verb.is("INSERT") && !verb.is("REPLACE")) return false;
  sql.skip_to({"(", "VALUES", "SELECT", "SET"});
  return sql.at("VALUES") || (sql.accept("(") && equal_ignoring_case(sql.name(), "id"));
}

void read_write(Cursor& sql, Effects& effects) {
  std::optional<QualifiedName> written = sql.accept("WITH") ? skip_with(sql) : std::nullopt;
  if (auto table = written_table(sql)) written = std::move(table);
  if (!written) {
    effects.action = Action::query;
    return;
  }
  effects.table = std::move(written->name);
  effects.qualifier = std::move(written->qualifier);
  effects.restores_rows = restores_rows(sql, effects.verb);
}

std::vector<SettingChange> read_settings(Cursor& sql) {
  std::vector<SettingChange> settings;
  while (sql.accept_any({"SET", "PRAGMA", ","})) {
    SettingChange& setting = settings.emplace_back();
    while (!sql.at_end() && !sql.at_any({"=", ":", "TO", "(", ","}))
      setting.name = lower(value_of(sql.dialect(), sql.next()));
    if (sql.accept_any({"=", ": =", "TO", "("})) setting.value = lower(value_of(sql.dialect(), sql.peek()));
    sql.skip_to({","});
  }
  return settings;
}

Action action_of(Cursor sql) {
  if (sql.at_any({"CREATE", "ALTER", "DROP", "RENAME", "COMMENT"})) return Action::schema;
  if (at_write(sql) || sql.at("WITH")) return Action::data;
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

void read_transaction_control(Cursor sql, StatementHead& head) {
  if (is_compound(sql.dialect(), head.sql)) {
    head.action = Action::other;
    return;
  }
  head.chains = sql.reaches({"AND CHAIN"});
  sql.next();
  sql.accept_any({"TRANSACTION", "WORK"});
  if (head.action == Action::begin && grammar(sql).transaction_modes) head.modes = sql.skip_to({});
}

/// Of a schema statement it reads up to the name of the subject, and gives what is known of that so far.
Effect read_head(Cursor& sql, std::string_view statement, StatementHead& head) {
  head = {.action = action_of(sql), .sql = statement, .verb = sql.peek()};
  head.runs_code =
      head.action == Action::other && sql.at_any({"DO", "CALL", "PREPARE", "EXECUTE", "BEGIN NOT"});
  if (head.controls_transaction()) read_transaction_control(sql, head);
  Effect subject{.verb = Verb::alter, .sql = statement};
  if (head.action != Action::schema) return subject;
  if (head.verb.is("CREATE")) subject.verb = Verb::create;
  if (head.verb.is("DROP")) subject.verb = Verb::drop;
  if (head.verb.is("RENAME")) subject.verb = Verb::rename;
  if (!sql.accept("COMMENT ON")) sql.next();
  head.object = read_kind(sql, subject);
  return subject;
}

}  // namespace

StatementHead head_of(Dialect dialect, std::string_view statement) {
  Cursor sql(dialect, statement);
  StatementHead head;
  read_head(sql, statement, head);
  return head;
}

Effects effects_of(Dialect dialect, std::string_view statement) {
  Cursor sql(dialect, statement);
  Effects effects;
  Effect subject = read_head(sql, statement, effects);
  if (effects.action == Action::schema && !effects.verb.is("COMMENT"))
    read_definition(sql, std::move(subject), effects);
  if (effects.action == Action::data) read_write(sql, effects);
  if (effects.action == Action::setting) effects.settings = read_settings(sql);
  return effects;
}

bool is_compound(Dialect dialect, std::string_view statement) {
  if (!syntax_of(dialect).delimiter_command || statement.find(';') == std::string_view::npos) return false;
  Cursor sql(dialect, statement);
  sql.skip_to({";"});
  while (sql.accept(";")) {
  }
  return !sql.at_end();
}

}  // namespace varve
