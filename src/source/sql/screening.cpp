#include "source/sql/screening.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/rules/rules.hpp"
#include "sql/cursor.hpp"
#include "sql/expression.hpp"

namespace varve {
namespace {

[[noreturn]] void refuse_statement(std::string_view problem) {
  throw Error({.code = "not-a-definition",
               .message = fmt::format("a schema holds only definitions, and this statement {}", problem),
               .hint = "move it to a hand-written migration (`varve new`)"});
}

[[noreturn]] void refuse_unseen(std::string_view what) {
  throw Error({.code = "cannot-migrate",
               .message = fmt::format("varve does not follow {}", what),
               .hint = "take it out of the schema, and set it in a hand-written migration (`varve new`)"});
}

bool is_chatter(Dialect dialect, const Effects& statement) {
  const Cursor sql(dialect, statement.sql);
  const std::string_view reserved = capabilities_of(dialect).reserved_prefix;
  const auto is_of_the_dump = [](const SettingChange& setting) {
    return contains(std::array{"foreign_keys", "writable_schema", "gtid_purged", "sql_log_bin"},
                    setting.name);
  };
  return statement.action == Effects::Action::begin || statement.action == Effects::Action::commit ||
         sql.at_any({"LOCK", "UNLOCK", "REFRESH MATERIALIZED VIEW"}) ||
         std::ranges::any_of(statement.settings, is_of_the_dump) ||
         (!reserved.empty() && statement.verb.is("CREATE") && lower(statement.table).starts_with(reserved));
}

/// A dump of a migrated database has the ledger, which is no part of any schema.
void require_free_name(Dialect dialect, const Effect& made) {
  const bool is_here = made.qualifier.empty() || made.qualifier == capabilities_of(dialect).default_schema;
  const std::string name = capabilities_of(dialect).case_sensitive_tables ? made.name : lower(made.name);
  const bool is_ledger =
      name == "migrations"
          ? contains(made.members, "migration")
          : contains(std::array{"varve_checksums", "varve_headers", "varve_lock", "varve_progress"}, name);
  if (!is_here || is_ledger || (name != "migrations" && !name.starts_with("varve_"))) return;
  throw Error({.code = "reserved-table",
               .message = fmt::format("the name {} is reserved", made.name),
               .hint = "`migrations` is the ledger, and names that start with `varve_` are taken"});
}

/// The catalog would not show these, so a change to them would go unnoticed.
void require_visible(Dialect dialect, const Effects& statement) {
  Cursor sql(dialect, statement.sql);
  if (sql.at("ALTER EXTENSION") && sql.reaches({"ADD", "DROP"})) refuse_unseen("the members of an extension");
  if (sql.at("ALTER TABLE") && sql.reaches({"DISABLE TRIGGER ALL"}))
    refuse_unseen("whether the triggers of foreign keys are on");
  if (sql.at("GRANT") && sql.reaches({"GRANTED BY"})) refuse_unseen("who has granted a privilege");
  if (!capabilities_of(dialect).has_schemas || statement.table.empty()) return;
  for (bool after_index = false; !sql.at_end(); after_index = sql.next().is("INDEX")) {
    if (after_index && sql.at("TABLESPACE") && !sql.at("TABLESPACE pg_default")) refuse_unseen("tablespaces");
  }
  sql = Cursor(dialect, statement.sql);
  if (sql.reaches({"TABLESPACE"}) && !sql.reaches({"TABLESPACE pg_default", "COLUMN TABLESPACE"}))
    refuse_unseen("tablespaces");
}

void require_no_writes(Dialect dialect, std::string_view block) {
  const std::string code = strings_in(dialect, block);
  bool starts = true;
  for (Cursor sql(dialect, code); !sql.at_end(); sql.next()) {
    if (starts &&
        sql.at_any({"INSERT", "UPDATE", "DELETE", "MERGE", "TRUNCATE", "COPY", "CALL", "PERFORM setval"}))
      refuse_statement("changes rows");
    starts = sql.at_any({";", "BEGIN", "THEN", "ELSE", "LOOP"});
  }
}

void screen_definition(Dialect dialect, const Effects& statement) {
  for (const Effect& effect : statement.changes) {
    if (effect.temporary) refuse_statement("makes something temporary");
    if (effect.verb != Effect::Verb::create ||
        (effect.kind != Effect::Kind::table && effect.kind != Effect::Kind::view))
      continue;
    require_free_name(dialect, effect);
    if (effect.kind == Effect::Kind::table && Cursor(dialect, statement.sql).reaches({"AS", "SELECT"}))
      refuse_statement("fills a table from a query");
  }
}

}  // namespace

StatementRole role_of(Dialect dialect, const Effects& statement) {
  if (is_chatter(dialect, statement)) return StatementRole::chatter;
  // The schema is loaded on a scratch database, where the effects would be out of sight.
  if (const std::optional<std::string> reach = rules_of(dialect).reach_outside(statement.sql, {});
      reach && !contains(std::array{"function", "procedure"}, statement.object)) {
    throw Error({.code = "outside-scratch",
                 .message = fmt::format("this statement reaches outside its database ({})", *reach),
                 .hint = "a schema describes one database, and uses roles without making them: take it out"});
  }
  require_visible(dialect, statement);
  const Cursor sql(dialect, statement.sql);
  if (sql.at("PRAGMA")) return StatementRole::pragma;
  if (sql.at_any({"GRANT", "REVOKE"})) return StatementRole::privilege;
  if (sql.at_any({"SET", "RESET", "SELECT set_config (", "SELECT pg_catalog . set_config ("})) {
    for (const SettingChange& setting : statement.settings) {
      if (setting.name == "default_tablespace" && !setting.value.empty() && setting.value != "pg_default")
        refuse_unseen("tablespaces");
    }
    return StatementRole::setting;
  }
  if (statement.action == Effects::Action::schema) {
    screen_definition(dialect, statement);
  } else if (sql.at("DO") && syntax_of(dialect).dollar_quotes) {
    require_no_writes(dialect, statement.sql);
  } else {
    refuse_statement(statement.changes_data() ? "changes rows" : "is none");
  }
  return StatementRole::definition;
}

}  // namespace varve
