#include "engine/rules/handling.hpp"

#include "base/text.hpp"
#include "sql/cursor.hpp"
#include "sql/effects.hpp"

namespace varve {
namespace {

bool has_later(Cursor sql, std::initializer_list<std::string_view> phrases) {
  sql.skip_to(phrases);
  return !sql.at_end();
}

bool stands_alone_on_sqlite(Cursor sql) {
  if (!sql.accept("PRAGMA")) return sql.at_any({"VACUUM", "ATTACH", "DETACH"});
  const std::string pragma = sql.qualified_name().name;
  return Cursor(Dialect::sqlite, pragma)
      .at_any({"journal_mode", "synchronous", "wal_checkpoint", "temp_store", "auto_vacuum", "page_size"});
}

bool stands_alone_on_postgres(Cursor sql) {
  if (sql.accept("REINDEX")) {
    const std::string options = upper(sql.parenthesized().value_or(""));
    return options.find("CONCURRENTLY") != std::string::npos || has_later(sql, {"CONCURRENTLY"}) ||
           sql.at_any({"DATABASE", "SCHEMA", "SYSTEM"});
  }
  if (sql.at("ALTER TABLE")) return has_later(sql, {"CONCURRENTLY"});
  if (sql.at("CLUSTER")) return !has_later(sql, {"USING"});
  return sql.at_any({"CREATE INDEX CONCURRENTLY", "CREATE UNIQUE INDEX CONCURRENTLY",
                     "DROP INDEX CONCURRENTLY", "VACUUM", "ALTER SYSTEM", "CREATE DATABASE", "DROP DATABASE",
                     "CREATE TABLESPACE", "DROP TABLESPACE", "CREATE SUBSCRIPTION", "DROP SUBSCRIPTION"});
}

/// Most statements commit, or may, so it is the others that are listed.
bool stands_alone_on_mysql(const Cursor& sql) {
  if (sql.at("SET")) {
    return sql.at_any({"SET PASSWORD", "SET STATEMENT", "SET DEFAULT ROLE"}) ||
           has_later(sql, {"autocommit =", "TRANSACTION", "sql_log_bin =", "gtid_purged ="});
  }
  return !sql.at_any({"INSERT", "UPDATE", "DELETE", "REPLACE", "SELECT", "WITH", "(", "DO", "SHOW", "USE",
                      "LOAD DATA", "SAVEPOINT", "RELEASE", "ROLLBACK", "PREPARE", "DEALLOCATE",
                      "DROP PREPARE", "CREATE TEMPORARY", "DROP TEMPORARY"});
}

bool stands_alone(const Cursor& sql) {
  if (sql.dialect() == Dialect::sqlite) return stands_alone_on_sqlite(sql);
  return sql.dialect() == Dialect::postgres ? stands_alone_on_postgres(sql) : stands_alone_on_mysql(sql);
}

bool may_commit(const Cursor& sql) {
  if (sql.dialect() != Dialect::postgres || !sql.at_any({"DO", "CALL"})) return false;
  const std::string text = lower(sql.rest());
  const auto has = [&](const char* word) { return text.find(word) != std::string::npos; };
  return has("commit") || has("rollback") || has("call");
}

}  // namespace

Handling handling_of(Dialect dialect, std::string_view statement, bool no_transaction) {
  if (is_compound(dialect, statement)) return Handling::alone;
  const Cursor sql(dialect, statement);
  if (sql.at_any({"BEGIN", "START", "COMMIT", "END", "ROLLBACK", "ABORT"})) {
    const Effects::Action action = effects_of(dialect, statement).action;
    if (action == Effects::Action::begin) return Handling::begin;
    if (action == Effects::Action::commit) return Handling::commit;
    if (action == Effects::Action::rollback) return Handling::rollback;
  }
  if (dialect == Dialect::mysql && sql.at("SET TRANSACTION ISOLATION")) return Handling::next_transaction;
  return stands_alone(sql) || (no_transaction && may_commit(sql)) ? Handling::alone : Handling::transactional;
}

bool is_compound(Dialect dialect, std::string_view statement) {
  if (dialect != Dialect::mysql || statement.find(';') == std::string_view::npos) return false;
  Cursor sql(dialect, statement);
  sql.skip_to({";"});
  while (sql.accept(";")) {
  }
  return !sql.at_end();
}

bool chains(Dialect dialect, std::string_view statement) {
  return has_later(Cursor(dialect, statement), {"AND CHAIN"});
}

std::string_view transaction_modes(Dialect dialect, std::string_view begin) {
  if (dialect != Dialect::postgres) return {};
  Cursor sql(dialect, begin);
  sql.next();
  sql.accept_any({"TRANSACTION", "WORK"});
  return sql.skip_to({});
}

// A new enum value is of no use until it is committed, and validating in the transaction that added the
// constraint would scan under the strong lock. The rest last until their transaction ends.
bool depends_on_a_commit(Dialect dialect, std::string_view statement) {
  if (dialect != Dialect::postgres) return false;
  const Cursor sql(dialect, statement);
  const bool sets_locally = sql.at_any({"SELECT set_config", "SELECT pg_catalog . set_config"}) &&
                            lower(statement).ends_with("true)");
  return sets_locally || sql.at_any({"SET LOCAL", "SET TRANSACTION", "SET CONSTRAINTS"}) ||
         (sql.at("ALTER") && has_later(sql, {"ADD VALUE", "VALIDATE CONSTRAINT"})) ||
         (sql.at("CREATE") && has_later(sql, {"ON COMMIT"}));
}

}  // namespace varve
