#include "engine/session/executor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "engine/mysql/footprints.hpp"
#include "engine/mysql/memory.hpp"
#include "engine/mysql/render/mysql.hpp"
#include "engine/mysql/session.hpp"
#include "engine/mysql/settings.hpp"
#include "engine/mysql/tables.hpp"
#include "engine/session/catalog.hpp"
#include "sql/cursor.hpp"
#include "sql/effects.hpp"
#include "sql/quote.hpp"
#include "sql/scanner.hpp"

namespace varve::mysql {
namespace {

constexpr std::size_t kStatementsPerCommit = 1000;
constexpr std::string_view kIncompleteRollback = "1196";

/// The statements of a session that may have written, those inside routines included. Journal entries are
/// REPLACEs, so they count too.
constexpr std::string_view kWrites =
    "SHOW SESSION STATUS WHERE Variable_name REGEXP "
    "'^Com_(insert|update|delete|replace|load|truncate|create|alter|drop|rename|grant|revoke)'";

/// Under a DELIMITER a statement keeps its own semicolon, and two in a row are an error.
std::string_view without_semicolon(std::string_view statement) {
  return statement.substr(0, statement.find_last_not_of("; \t\r\n") + 1);
}

/// Whether the server runs what follows `/*!80000` or `/*M!`.
bool runs_comment(const Session& db, std::string_view opening) {
  const bool for_mariadb = opening.starts_with("/*M");
  const std::int64_t version = parse_integer(opening.substr(opening.find('!') + 1)).value_or(0);
  if (!db.is_mariadb()) return !for_mariadb && version <= db.version();
  // MariaDB skips the comments for MySQL 5.7 and later.
  return version <= db.version() && (for_mariadb || version < 50700 || version > 99999);
}

class MysqlExecutor final : public Executor {
 public:
  MysqlExecutor(Session& db, ExecutorOptions options)
      : Executor(db), db_(db), options_(std::move(options)), settings_(db), untransactional_(db) {
    if (!options_.lock_timeout) return;
    const std::int64_t seconds = std::chrono::ceil<std::chrono::seconds>(*options_.lock_timeout).count();
    db_.query(fmt::format("SET lock_wait_timeout = {0}, innodb_lock_wait_timeout = {0}",
                          std::max<std::int64_t>(seconds, 1)));
  }

  void start_file(const Header& header) override {
    generated_ = header.author == Author::varve;
    memory_ = {};
    changes_session_ = false;
  }

  [[nodiscard]] bool can_finish_uncommitted() const override {
    return db_.in_transaction() && !changes_session_;
  }

  void finish_file() override { reset_session(Temporaries::drop); }

  [[nodiscard]] bool is_for_another_version(std::string_view sql) const override {
    bool skipping = false;
    while (!sql.empty()) {
      const Lexeme lexeme = scan(Dialect::mysql, sql);
      const std::string_view text = sql.substr(0, lexeme.size);
      if (lexeme.role == Lexeme::Role::wrapper) skipping = text != "*/" && !runs_comment(db_, text);
      if (lexeme.role == Lexeme::Role::token && !skipping && text != ";") return false;
      sql.remove_prefix(lexeme.size);
    }
    return !skipping;
  }

  void run(std::string_view sql) override {
    require_fit(sql);
    const std::string first = observe(sql);
    if (!first.empty()) db_.query(first);
    db_.execute(sql);
  }

  void run_alone(std::string_view sql, const JournalEntries* entries) override {
    require_fit(sql);
    observe(sql);
    if (entries == nullptr) {
      db_.keeping_cluster_lock([&] { db_.execute(without_semicolon(sql)); });
    } else {
      run_recorded(locking_progress_too(without_semicolon(sql)), *entries);
    }
    untransactional_.observe(sql);
    // The statement may have turned autocommit off, or left a transaction open.
    if (db_.in_transaction()) commit_transaction();
  }

  [[nodiscard]] std::size_t statements_per_commit() const override { return kStatementsPerCommit; }

  // The savepoint is gone if the server has rolled back more than the statement.
  bool keeps_earlier_statements() override {
    return db_.try_query("RELEASE SAVEPOINT varve_alive").has_value();
  }

  bool has_tables_without_transactions() override { return untransactional_.any(); }
  bool outlives_rollback(std::string_view sql) override { return untransactional_.reached_by(sql); }

  // After a deadlock the server has rolled back, and warned, already.
  bool rolls_back_cleanly() override {
    const std::vector<Row> warnings = db_.query("SHOW WARNINGS; ROLLBACK; SHOW WARNINGS; SET autocommit = 1");
    return std::ranges::none_of(warnings,
                                [](const Row& row) { return field(row, 1) == kIncompleteRollback; });
  }

  std::string footprint(std::string_view sql) override { return footprint_of(db_, sql); }

  Outcome outcome_of(std::string_view sql, const std::string& footprint) override {
    return mysql::outcome_of(db_, sql, footprint);
  }

  bool failed_cleanly(std::string_view sql, const std::string& /*footprint*/,
                      const Failure& /*failure*/) override {
    if (!at_statement_) return before_statement_;
    if (is_transactional(sql)) return rolls_back_cleanly();
    if (!runs_others(sql)) return true;
    // One statement fails as a whole. A routine may have got past some, or past the only one that writes.
    const Activity now = activity();
    const bool is_single =
        Cursor(Dialect::mysql, sql).at("EXECUTE") && now.calls == activity_.calls && !untransactional_.any();
    return now.writes - activity_.writes - 1 <= (is_single ? 1 : 0);
  }

  [[nodiscard]] std::string session_sql() const override { return memory_.values_sql(); }

  void recall(std::string_view sql) override { observe(sql); }

  std::vector<std::string> resume(const std::string& session) override {
    memory_.restore(db_, session);
    db_.query("SET autocommit = 1");
    return settings_.hidden_temporaries();
  }

  bool has_temporary(const std::string& name) override {
    const auto rows = db_.try_query("SHOW CREATE TABLE " + quote_name(Dialect::mysql, name));
    return rows && field(rows->at(0), 1).starts_with("CREATE TEMPORARY");
  }

 private:
  // START TRANSACTION would release the file's table locks.
  void open_transaction(std::string_view /*modes*/) override {
    // After a look at its own catalog, MariaDB may count an engine without savepoints in, until a COMMIT.
    if (!db_.try_query("SET autocommit = 0; SAVEPOINT varve_alive"))
      db_.query("COMMIT; SAVEPOINT varve_alive");
  }
  void commit_transaction() override {
    ClusterLock* lock = db_.cluster_lock();
    db_.query((lock != nullptr ? lock->fence(ClusterLock::Next::commit) + "; " : "") +
              "COMMIT; SET autocommit = 1");
  }
  [[nodiscard]] bool rolls_back_temporaries() const override { return false; }

  void reset_session(Temporaries temporaries) override {
    settings_.restore(memory_.variables(), memory_.prepared());
    if (ClusterLock* lock = db_.cluster_lock()) lock->note_locked_tables(false);
    if (temporaries == Temporaries::drop) settings_.drop_temporaries();
  }

  std::string observe(std::string_view sql) {
    const Cursor start(Dialect::mysql, sql);
    if (!generated_ || !start.at_any({"CREATE TABLE", "CREATE INDEX", "ALTER", "DROP"}))
      settings_.observe(sql);
    changes_session_ =
        changes_session_ || runs_others(sql) ||
        start.at_any({"SET", "USE", "LOCK", "CREATE TEMPORARY", "CREATE OR REPLACE TEMPORARY"});
    if (ClusterLock* lock = db_.cluster_lock(); lock != nullptr && start.at_any({"LOCK", "UNLOCK"}))
      lock->note_locked_tables(start.at("LOCK"));
    if (start.at("USE")) untransactional_.observe(sql);
    if (start.at_any({"CREATE TABLE", "ALTER TABLE", "RENAME"})) note_spellings(sql);
    if (start.at("SET") || runs_others(sql)) keep_settings_of(sql);
    if (runs_others(sql)) observe_routines();
    return memory_.observe(sql);
  }

  void keep_settings_of(std::string_view sql) {
    for (std::string& setting : settings_.settings_in(sql)) memory_.keep(std::move(setting));
  }

  /// Observes every procedure, since an EXECUTE hides which one a statement calls.
  void observe_routines() {
    for (const std::string& body :
         db_.column("SELECT routine_definition FROM information_schema.routines "
                    "WHERE routine_schema = DATABASE() AND routine_type = 'PROCEDURE'")) {
      settings_.observe_routine(body);
      memory_.observe_routine(body);
      keep_settings_of(body);
    }
  }

  void note_spellings(std::string_view sql) {
    for (const Effect& effect : effects_of(Dialect::mysql, sql).changes) {
      if (effect.is(Effect::Verb::create, Effect::Kind::table)) db_.note_spelling(effect.name);
      if (effect.is(Effect::Verb::rename, Effect::Kind::table)) db_.note_spelling(effect.new_name);
    }
  }

  /// Refuses a statement that is too large, for which the server would only drop the connection.
  void require_fit(std::string_view sql) const {
    if (sql.size() <= db_.largest_request()) return;
    throw Error(
        {.code = "too-large",
         .message = fmt::format("this statement has {} bytes, and the server's max_allowed_packet lets one "
                                "have {}",
                                sql.size(), db_.largest_request()),
         .hint = "split the statement, or raise that setting"});
  }

  /// The server runs a request to its end although the client has died, so a statement and its entries go in
  /// one. Then a kill leaves no doubt.
  void run_recorded(const std::string& statement, const JournalEntries& entries) {
    std::vector<std::string> parts;
    const ClusterLock* lock = db_.cluster_lock();
    if (lock != nullptr) parts.push_back(lock->fence(ClusterLock::Next::statement_alone));
    if (!entries.before.empty()) parts.push_back(entries.before);
    // Only a transaction's rollback tells whether a table without transactions has kept something.
    if (is_transactional(statement)) parts.emplace_back("SET autocommit = 0");
    if (runs_others(statement)) activity_ = activity();
    const std::size_t place = parts.size();
    parts.push_back(statement);
    parts.push_back(entries.after());
    if (is_transactional(statement)) parts.emplace_back("SET autocommit = 1");
    if (lock != nullptr) parts.push_back(lock->fence(ClusterLock::Next::commit));

    // MySQL would store the semicolon after a program as part of its body.
    const std::size_t last = defines_program(statement) ? place : parts.size() - 1;
    for (std::size_t next = 0; next < parts.size();) {
      const std::size_t first = next;
      std::string request = parts[next++];
      while (next < parts.size() && next != last + 1 &&
             request.size() + parts[next].size() + 2 <= db_.largest_request()) {
        request += (next == place + 1 ? "\n;" : ";") + parts[next];
        ++next;
      }
      send(request, first, place);
    }
  }

  /// `first` is the number of the request's first part, and `place` that of the file's statement.
  void send(const std::string& request, std::size_t first, std::size_t place) {
    try {
      db_.execute(request);
    } catch (const EngineError&) {
      const std::size_t failed = first + db_.statements_completed();
      before_statement_ = failed < place;
      at_statement_ = failed == place;
      if (failed == 0) db_.require_cluster_lock();
      throw;
    }
  }

  static bool is_transactional(std::string_view sql) {
    return kRules.handling_of(head_of(Dialect::mysql, sql), false) == Handling::transactional;
  }

  static bool runs_others(std::string_view sql) {
    return Cursor(Dialect::mysql, sql).at_any({"CALL", "EXECUTE", "SET STATEMENT"}) ||
           (is_compound(Dialect::mysql, sql) && !defines_program(sql));
  }

  struct Activity {
    std::int64_t writes = 0;
    std::string calls;
  };

  Activity activity() {
    Activity seen{.calls = field(db_.query("SHOW SESSION STATUS LIKE 'Com_call_procedure'").at(0), 1)};
    for (const Row& row : db_.query(kWrites)) seen.writes += parse_integer(field(row, 1)).value_or(0);
    return seen;
  }

  /// Under LOCK TABLES a session can reach no other table.
  [[nodiscard]] std::string locking_progress_too(std::string_view statement) const {
    Cursor sql(Dialect::mysql, statement);
    if (!sql.accept_any({"LOCK TABLES", "LOCK TABLE"})) return std::string(statement);
    const ClusterLock* lock = db_.cluster_lock();
    return fmt::format("{}{} WRITE, {}{}", statement.substr(0, statement.size() - sql.rest().size()),
                       options_.progress_table, lock != nullptr ? lock->table() + " WRITE, " : "",
                       sql.rest());
  }

  Session& db_;
  ExecutorOptions options_;
  SessionMemory memory_;
  SessionSettings settings_;
  TablesWithoutTransactions untransactional_;
  bool generated_ = false;
  bool changes_session_ = false;  ///< In a way that cannot be undone inside a transaction.
  Activity activity_;             ///< Before the latest statement that runs others.
  // Where the latest recorded statement's request failed.
  bool before_statement_ = false;
  bool at_statement_ = false;
};

}  // namespace

std::unique_ptr<Executor> Session::make_executor(const ExecutorOptions& options) {
  return std::make_unique<MysqlExecutor>(*this, options);
}

}  // namespace varve::mysql
