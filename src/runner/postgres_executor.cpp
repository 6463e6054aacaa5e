#include <fmt/core.h>

#include <algorithm>

#include "db/common/engine_error.hpp"
#include "db/postgres/session.hpp"
#include "runner/executor.hpp"
#include "runner/postgres_indexes.hpp"
#include "sql/cursor.hpp"

namespace varve {
namespace {

/// Makes the server notice a killed runner during a long statement, and so free its locks.
constexpr std::string_view kWatchClient = "SET LOCAL client_connection_check_interval = 500";

/// Old servers lack the setting, and those on some systems refuse it.
bool can_watch_client(Connection& db) {
  try {
    db.query(fmt::format("{}; SELECT", kWatchClient));
    return true;
  } catch (const EngineError& error) {
    if (!error.is(Failure::Cause::statement)) throw;
    return false;
  }
}

bool sets_session(const Cursor& sql) {
  if (sql.at_any({"SET LOCAL", "SET CONSTRAINTS", "SET TRANSACTION"})) return false;
  return sql.at_any(
      {"SET", "RESET", "PREPARE", "DEALLOCATE", "SELECT set_config", "SELECT pg_catalog . set_config"});
}

class PostgresExecutor final : public Executor {
 public:
  PostgresExecutor(postgres::Session& db, const ExecutorOptions& options)
      : Executor(db), db_(db), lock_timeout_(options.lock_timeout) {}

  void start_file(const Header& /*header*/) override {}
  void finish_file() override { reset_session(); }

  void run(std::string_view statement) override {
    const Cursor sql(Dialect::postgres, statement);
    const bool defines = sql.at_any({"CREATE", "ALTER", "DROP", "TRUNCATE", "COMMENT"});
    touched_session_ = touched_session_ || !defines;
    prepared_ = prepared_ || sql.at("PREPARE");
    if (defines && may_have_deferred_) {
      run_past_deferred_keys(statement);
    } else {
      db_.execute(statement);
    }
    may_have_deferred_ = may_have_deferred_ || (!defines && !sql.at("SET"));
  }

  void copy_rows(std::string_view rows) override {
    if (!db_.copying()) return;
    if (rows.empty()) {
      db_.end_copy();
    } else {
      db_.copy_rows(rows);
    }
  }

  // No lock timeout applies here: a concurrent build blocks no writer while it waits, and giving up would
  // leave an invalid index.
  void run_alone(std::string_view sql, const Afterwards& afterwards) override {
    drop_invalid_namesake(db_, sql);
    Executor::run_alone(sql, afterwards);
  }

  // As under psql, so that one statement's locks are not held during the next.
  [[nodiscard]] std::size_t statements_per_commit() const override { return 1; }
  [[nodiscard]] bool can_take_another_file() const override { return true; }

  std::string footprint(std::string_view sql) override { return index_footprint(db_, sql); }

  Verdict judge(std::string_view sql, const std::string& footprint) override {
    return settle_index(db_, sql, footprint) ? Verdict::took_effect : Verdict::no_effect;
  }

  bool failed_cleanly(std::string_view sql, const std::string& footprint) override {
    return !settle_index(db_, sql, footprint);
  }

  void recall(std::string_view statement) override {
    const Cursor sql(Dialect::postgres, statement);
    if (!sets_session(sql)) return;
    touched_session_ = true;
    prepared_ = prepared_ || sql.at("PREPARE");
    db_.execute(statement);
  }

 private:
  // Every setting is local to the transaction, since behind a pooler the session is other clients' too.
  void open_transaction() override {
    if (opening_.empty()) {
      opening_ = "BEGIN; SET LOCAL standard_conforming_strings = on";
      if (lock_timeout_) {
        opening_ +=
            fmt::format("; SET LOCAL lock_timeout = {}", std::max<std::int64_t>(lock_timeout_->count(), 1));
      }
      if (can_watch_client(db_)) opening_ += fmt::format("; {}", kWatchClient);
    }
    may_have_deferred_ = false;
    db_.query(opening_);
  }

  void reset_session() override {
    const bool prepared = std::exchange(prepared_, false);
    // Outside a transaction a pooler would hand this to another client's session.
    if (!std::exchange(touched_session_, false) || (db_.pooled() && !db_.in_transaction())) return;
    db_.query(fmt::format("RESET SESSION AUTHORIZATION; RESET ROLE; RESET ALL{}",
                          prepared ? "; DEALLOCATE ALL" : ""));
  }

  /// A table cannot be altered while deferred keys have yet to check its rows. Only then are they checked
  /// early, since a file may count on their being deferred.
  void run_past_deferred_keys(std::string_view statement) {
    db_.query("SAVEPOINT varve_statement");
    try {
      db_.execute(statement);
    } catch (const EngineError& error) {
      if (error.failure().state != "55006") throw;
      db_.query("ROLLBACK TO varve_statement; SET CONSTRAINTS ALL IMMEDIATE");
      db_.execute(statement);
      const std::string deferred = db_.value(
          "SELECT string_agg(format('%s.%I', connamespace::regnamespace, conname), ', ') FROM ("
          "SELECT connamespace, conname FROM pg_catalog.pg_constraint WHERE "
          "has_schema_privilege(connamespace, 'USAGE') "
          "GROUP BY 1, 2 HAVING bool_and(condeferred)) c");
      if (!deferred.empty()) db_.query(fmt::format("SET CONSTRAINTS {} DEFERRED", deferred));
      may_have_deferred_ = false;
    }
    db_.query("RELEASE varve_statement");
  }

  postgres::Session& db_;
  std::optional<std::chrono::milliseconds> lock_timeout_;
  std::string opening_;
  bool touched_session_ = false;
  bool prepared_ = false;
  bool may_have_deferred_ = false;
};

}  // namespace

std::unique_ptr<Executor> make_postgres_executor(Connection& db, const ExecutorOptions& options) {
  return std::make_unique<PostgresExecutor>(dynamic_cast<postgres::Session&>(db), options);
}

}  // namespace varve
