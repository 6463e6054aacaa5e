#include "engine/session/executor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/postgres/concurrent.hpp"
#include "engine/postgres/session.hpp"
#include "engine/postgres/settings.hpp"
#include "engine/postgres/yielding.hpp"
#include "engine/session/catalog.hpp"
#include "engine/session/engine_error.hpp"
#include "sql/cursor.hpp"
#include "sql/quote.hpp"

namespace varve::postgres {
namespace {

/// Makes the server notice a killed runner during a long statement, and so free its locks.
constexpr std::string_view kWatchClient = "SET LOCAL client_connection_check_interval = 500";

bool sets_session(const Cursor& sql) {
  if (sql.at_any({"SET LOCAL", "SET CONSTRAINTS", "SET TRANSACTION"})) return false;
  return sql.at_any(
      {"SET", "RESET", "PREPARE", "DEALLOCATE", "SELECT set_config", "SELECT pg_catalog . set_config"});
}

bool defines(std::string_view sql) {
  return Cursor(Dialect::postgres, sql).at_any({"CREATE", "ALTER", "DROP", "TRUNCATE", "COMMENT"});
}

/// A transaction keeps a lock on all that it has made, and the server has room for a few thousand.
constexpr std::size_t kFilesPerCommit = 50;

constexpr int kFirstWithTransactionTimeout = 170000;

class PostgresExecutor final : public Executor {
 public:
  PostgresExecutor(Session& db, const ExecutorOptions& options)
      : Executor(db),
        db_(db),
        settings_(db),
        progress_table_(options.progress_table),
        patience_(options.lock_timeout.value_or(std::chrono::milliseconds::max())) {
    db_.pin("standard_conforming_strings", "on");
    if (options.lock_timeout)
      db_.pin("lock_timeout", std::to_string(std::max<std::int64_t>(options.lock_timeout->count(), 1)));
    if (!db_.pooled()) settings_.note_start();
  }

  void start_file(const Header& header) override {
    generated_ = header.author == Author::varve;
    busy_tables_ = header.online ? tables_locked_by(header.changes) : std::vector<std::string>();
  }

  void finish_file() override {
    // Deferred triggers are the file's too, and need its settings and temporary tables.
    if (may_have_deferred_ && db_.in_transaction()) db_.query("SET CONSTRAINTS ALL IMMEDIATE");
    reset_session(Temporaries::drop);
  }

  // A newer pg_dump turns this off for every server.
  [[nodiscard]] bool is_for_another_version(std::string_view sql) const override {
    return sql == "SET transaction_timeout = 0" && db_.version() < kFirstWithTransactionTimeout;
  }

  void run(std::string_view sql) override {
    if (busy_tables_.empty() || !defines(sql)) {
      run_plainly(sql);
      return;
    }
    // Once the transaction blocks writers, only its rollback lets them through.
    const bool is_first = !std::exchange(blocks_writers_, true);
    if (is_first) hold_off_autovacuum(db_, busy_tables_);
    attempt_briefly(db_, is_first ? patience_ : std::chrono::milliseconds(0), [&] { run_plainly(sql); });
  }

  void run_yielding(std::string_view sql) override {
    attempt_briefly(db_, patience_, [&] { run_plainly(sql); });
  }

  void copy_rows(std::string_view rows) override { db_.copy_rows(rows); }

  void run_alone(std::string_view sql, const JournalEntries* entries) override {
    observe(sql);
    if (!is_concurrent(sql)) {
      Executor::run_alone(sql, entries);
      return;
    }
    suspend_timeouts();
    Executor::run_alone(prepare_concurrent(db_, sql).value_or(std::string(sql)), entries);
    db_.query(std::exchange(resuming_timeouts_, {}));
  }

  // Until the commit, a setting that is local to the transaction cannot be told from one of the session. The
  // server goes on to record the session although the client has died.
  void write_journal(const std::string& sql) override {
    const std::string as_runner = settings_.acting_as_runner();
    db_.query(
        fmt::format("{}{}{}; COMMIT; SELECT pg_catalog.set_config('varve.session', {}, true); {}"
                    "UPDATE {} SET session = current_setting('varve.session') WHERE session = {}",
                    db_.in_transaction() ? "" : "BEGIN; ", as_runner, sql, settings_.values_sql(), as_runner,
                    progress_table_, session_sql()));
  }

  // As under psql, so that one statement's locks are not held during the next.
  [[nodiscard]] std::size_t statements_per_commit() const override { return 1; }
  [[nodiscard]] bool can_take_another_file(std::size_t files) const override {
    return files < kFilesPerCommit;
  }

  std::string footprint(std::string_view sql) override {
    if (is_concurrent(sql)) return concurrent_footprint(db_, sql);
    const bool harmless =
        Cursor(Dialect::postgres, sql).at_any({"VACUUM", "CLUSTER", "REINDEX", "ALTER SYSTEM"});
    return std::string(harmless ? "" : kNoFootprint);
  }

  Outcome outcome_of(std::string_view sql, const std::string& footprint) override {
    if (!is_concurrent(sql)) return Outcome::unknown;
    suspend_timeouts();
    const bool done = settle_concurrent(db_, sql, footprint);
    db_.query(std::exchange(resuming_timeouts_, {}));
    return done ? Outcome::took_effect : Outcome::no_effect;
  }

  bool failed_cleanly(std::string_view sql, const std::string& footprint, const Failure& failure) override {
    if (is_concurrent(sql))
      return failure.cause != Failure::Cause::cancelled && !settle_concurrent(db_, sql, footprint);
    // A routine may have committed, unless the engine could not even read it.
    return failure.offset || !Cursor(Dialect::postgres, sql).at_any({"DO", "CALL"});
  }

  [[nodiscard]] std::string session_sql() const override { return "'unread'"; }

  void recall(std::string_view statement) override {
    observe(statement);
    if (sets_session(Cursor(Dialect::postgres, statement))) recalled_.emplace_back(statement);
  }

  // A query that has set something may give another answer by now, so values are better where there are any.
  std::vector<std::string> resume(const std::string& session) override {
    const bool has_values = session.starts_with('{');
    std::vector<std::string> temporaries =
        has_values ? settings_.take_values(session) : std::vector<std::string>();
    for (const std::string& statement : std::exchange(recalled_, {})) {
      if (!has_values || Cursor(Dialect::postgres, statement).at_any({"PREPARE", "DEALLOCATE"}))
        db_.execute(statement);
    }
    return temporaries;
  }

  bool has_temporary(const std::string& name) override {
    return !db_.query(fmt::format(
                          "SELECT FROM pg_catalog.pg_class WHERE (relnamespace, relname) = {0} UNION ALL "
                          "SELECT FROM pg_catalog.pg_proc WHERE (pronamespace, proname) = {0}",
                          fmt::format("(pg_my_temp_schema(), {})", quote_text(Dialect::postgres, name))))
                .empty();
  }

 private:
  void run_plainly(std::string_view sql) {
    const bool is_definition = defines(sql);
    if (!generated_ || !is_definition) observe(sql);
    // Then a policy that would hide rows from a backfill is an error.
    if (generated_ && !is_definition) db_.query("SET LOCAL row_security = off");
    if (is_definition && may_have_deferred_) {
      run_past_deferred_keys(sql);
    } else {
      db_.execute(sql);
    }
    may_have_deferred_ = may_have_deferred_ || (!is_definition && !Cursor(Dialect::postgres, sql).at("SET"));
  }

  void observe(std::string_view statement) {
    touched_session_ = true;
    settings_.observe(statement);
  }

  void open_transaction(std::string_view modes) override {
    // Old servers lack the setting, and those on some systems refuse it.
    if (!watching_client_)
      watching_client_ = db_.try_query(fmt::format("{}; SELECT", kWatchClient)) ? kWatchClient : "";
    may_have_deferred_ = blocks_writers_ = false;
    if (!db_.pooled()) {
      db_.query(fmt::format("BEGIN {}; {}", modes, *watching_client_));
      return;
    }
    db_.query("BEGIN");
    settings_.note_start();
    db_.query(db_.pinning() + std::string(*watching_client_));
  }

  void commit_transaction() override {
    if (db_.in_transaction()) db_.query("COMMIT");
  }

  void reset_session(Temporaries temporaries) override {
    recalled_.clear();
    resuming_timeouts_.clear();
    if (!std::exchange(touched_session_, temporaries == Temporaries::keep)) return;
    const std::string restoring = settings_.restoring();
    // Outside a transaction a pooler would hand this to another client's session.
    if (db_.pooled() && !db_.in_transaction()) return;
    db_.query(fmt::format("{}{}{}{}", restoring, temporaries == Temporaries::drop ? "DISCARD TEMP; " : "",
                          db_.pinning(), db_.in_transaction() ? watching_client_.value_or("") : ""));
  }

  /// A concurrent statement blocks no writer while it waits, and giving up would leave its work half done.
  /// A timeout that the file itself sets holds.
  void suspend_timeouts() {
    touched_session_ = true;
    for (const Row& row :
         db_.query("SELECT name, setting FROM pg_catalog.pg_settings WHERE setting <> '0' AND name "
                   "IN ('lock_timeout', 'statement_timeout', 'transaction_timeout')")) {
      if (settings_.is_set(field(row, 0))) continue;
      db_.query(fmt::format("SET {} = 0", field(row, 0)));
      resuming_timeouts_ += fmt::format("SET {} = {}; ", field(row, 0), field(row, 1));
    }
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

  Session& db_;
  SessionSettings settings_;
  std::optional<std::string_view> watching_client_;  ///< Known from the first transaction on.
  std::string progress_table_;
  std::chrono::milliseconds patience_;
  std::vector<std::string> busy_tables_;  ///< Those that an online file changes.
  bool blocks_writers_ = false;           ///< Whether the open transaction has changed one of them.
  std::vector<std::string> recalled_;     ///< The statements that made the session, as far as words tell.
  std::string resuming_timeouts_;
  bool generated_ = false;
  bool touched_session_ = false;
  bool may_have_deferred_ = false;
};

}  // namespace

std::unique_ptr<Executor> Session::make_executor(const ExecutorOptions& options) {
  return std::make_unique<PostgresExecutor>(*this, options);
}

}  // namespace varve::postgres
