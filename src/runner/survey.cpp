#include "runner/survey.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "runner/ledger.hpp"
#include "runner/source.hpp"
#include "sql/cursor.hpp"
#include "sql/effects.hpp"
#include "sql/expression.hpp"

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

bool stands_alone_on_postgres(const Cursor& sql) {
  if (sql.at_any({"REINDEX", "ALTER TABLE"})) {
    return has_later(sql, {"CONCURRENTLY"}) ||
           sql.at_any({"REINDEX DATABASE", "REINDEX SCHEMA", "REINDEX SYSTEM"});
  }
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

/// A new enum value is of no use until it is committed, and validating in the transaction that added the
/// constraint would scan under the strong lock.
bool depends_on_a_commit(const Cursor& sql) {
  return sql.dialect() == Dialect::postgres && sql.at("ALTER") &&
         has_later(sql, {"ADD VALUE", "VALIDATE CONSTRAINT"});
}

[[noreturn]] void refuse(const Migration& file, std::uint32_t line, Diagnostic problem) {
  problem.location = Location{.file = file.name, .line = line};
  throw Error(std::move(problem));
}

class Surveyor {
 public:
  Surveyor(Dialect dialect, const Migration& file) : dialect_(dialect), file_(file) {}

  void visit(const SourceStatement& statement) {
    if (statement.sql.find('\0') != std::string_view::npos) {
      refuse(file_, statement.line,
             {.code = "nul-in-migration",
              .message = "this statement holds a NUL byte, where the engine would stop reading",
              .hint = "save the file as UTF-8, and write binary values in hexadecimal"});
    }
    const Cursor sql(dialect_, statement.sql);
    survey_.only_creates = survey_.only_creates &&
                           sql.at_any({"CREATE TABLE", "CREATE INDEX", "CREATE UNIQUE INDEX", "CREATE TYPE"});
    note_ledger(statement.sql);
    const Handling handling = handling_of(dialect_, statement.sql);
    if (handling == Handling::transactional) {
      depends_on_commit_ = depends_on_commit_ || depends_on_a_commit(sql);
      commits_midway_ = commits_midway_ || committed_;
    }
    follow(handling, statement.line);
  }

  Survey finish() {
    if (open_since_ != 0) unbalanced(open_since_, "this transaction is never committed");
    survey_.stepwise =
        survey_.stepwise || dialect_ == Dialect::mysql || (commits_midway_ && depends_on_commit_);
    return survey_;
  }

 private:
  void note_ledger(std::string_view sql) {
    // A plain search first spares a data migration the lexer.
    const auto has = [sql](std::string_view word) { return sql.find(word) != std::string_view::npos; };
    if (names_ledger_ || (!has("igrations") && !has("IGRATIONS"))) return;
    names_ledger_ = mentions_table(dialect_, sql, kLedger);
    const auto makes_it = [](const Effect& effect) {
      return effect.is(Effect::Verb::create, Effect::Kind::table) &&
             equal_ignoring_case(effect.name, kLedger);
    };
    survey_.needs_ledger = names_ledger_ && std::ranges::none_of(effects_of(dialect_, sql).changes, makes_it);
  }

  void follow(Handling handling, std::uint32_t line) {
    switch (handling) {
      case Handling::transactional:
        return;
      case Handling::alone:
        if (open_since_ != 0 && dialect_ != Dialect::mysql) {
          unbalanced(line, "this statement cannot run inside the transaction that the file has begun");
        }
        survey_.stepwise = true;
        return;
      case Handling::begin:
        open_since_ = line;
        return;
      case Handling::commit:
        committed_ = true;
        break;
      case Handling::rollback:
        if (open_since_ == 0) unbalanced(line, "this ROLLBACK has no BEGIN");
        survey_.rolls_back = true;
        break;
    }
    open_since_ = 0;
  }

  [[noreturn]] void unbalanced(std::uint32_t line, std::string message) const {
    refuse(file_, line,
           {.code = "unbalanced-transaction",
            .message = std::move(message),
            .hint = "a file needs no BEGIN or COMMIT: varve commits it together with its ledger row"});
  }

  Dialect dialect_;
  const Migration& file_;
  Survey survey_;
  std::uint32_t open_since_ = 0;  ///< The line of a BEGIN that has not ended.
  bool names_ledger_ = false;
  bool committed_ = false;
  bool commits_midway_ = false;
  bool depends_on_commit_ = false;
};

}  // namespace

Handling handling_of(Dialect dialect, std::string_view statement) {
  const Cursor sql(dialect, statement);
  if (sql.at_any({"BEGIN", "START", "COMMIT", "END", "ROLLBACK", "ABORT"})) {
    const Effects::Action action = effects_of(dialect, statement).action;
    if (action == Effects::Action::begin) return Handling::begin;
    if (action == Effects::Action::commit) return Handling::commit;
    if (action == Effects::Action::rollback) return Handling::rollback;
  }
  return stands_alone(sql) ? Handling::alone : Handling::transactional;
}

Survey survey_of(Dialect dialect, const Migration& file) {
  Surveyor surveyor(dialect, file);
  for_each_statement(dialect, file, [&](const SourceStatement& statement) { surveyor.visit(statement); });
  return surveyor.finish();
}

}  // namespace varve
