#include <fmt/core.h>

#include <algorithm>

#include "base/hash.hpp"
#include "db/common/engine_error.hpp"
#include "db/mysql/session.hpp"
#include "runner/executor.hpp"
#include "runner/mysql_memory.hpp"
#include "sql/cursor.hpp"
#include "sql/effects.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

constexpr std::size_t kStatementsPerCommit = 1000;

std::set<std::string> tables_changed_by(std::string_view statement) {
  std::set<std::string> tables;
  for (const Effect& effect : effects_of(Dialect::mysql, statement).changes) {
    tables.insert(effect.kind == Effect::Kind::view ? effect.name : effect.table);
    if (effect.is(Effect::Verb::rename, Effect::Kind::table)) tables.insert(effect.new_name);
  }
  tables.erase("");
  return tables;
}

/// Leaves out the id counter, which moves with every new row.
void add_definition(Sha256& hash, std::string_view definition) {
  for (Cursor sql(Dialect::mysql, definition); !sql.at_end(); sql.next()) {
    if (!sql.accept("AUTO_INCREMENT =")) hash.add_field(sql.peek().text);
  }
}

/// Under a DELIMITER a statement keeps its own semicolon, and two in a row are an error.
std::string_view without_semicolon(std::string_view statement) {
  return statement.substr(0, statement.find_last_not_of("; \t\n") + 1);
}

class MysqlExecutor final : public Executor {
 public:
  MysqlExecutor(mysql::Session& db, ExecutorOptions options)
      : Executor(db), db_(db), options_(std::move(options)) {
    limit_lock_waits();
  }

  void start_file(const Header& /*header*/) override { memory_ = {}; }
  void finish_file() override { reset_session(); }

  void run(std::string_view sql) override {
    const std::string first = hear(sql);
    if (!first.empty()) db_.query(first);
    db_.execute(sql);
  }

  // In one request, the server runs both although the client has died, or neither.
  void run_alone(std::string_view sql, const Afterwards& afterwards) override {
    hear(sql);
    if (!afterwards) {
      db_.execute(sql);
    } else {
      db_.execute(fmt::format("{}\n;{}", without_semicolon(locking_progress_too(sql)), afterwards()));
    }
    // The statement may have turned autocommit off, or left a transaction open.
    if (db_.in_transaction()) commit_transaction();
  }

  [[nodiscard]] std::size_t statements_per_commit() const override { return kStatementsPerCommit; }

  // A table such as MyISAM's would keep their effect even after a rollback. The savepoint is gone if the
  // server has rolled back on its own.
  bool keeps_earlier_statements() override { return succeeds("RELEASE SAVEPOINT varve_alive"); }

  std::string footprint(std::string_view sql) override { return definitions_for(sql); }

  Verdict judge(std::string_view sql, const std::string& footprint) override {
    return definitions_for(sql) == footprint ? Verdict::no_effect : Verdict::unknown;
  }

  bool failed_cleanly(std::string_view /*sql*/, const std::string& /*footprint*/) override {
    return db_.statements_completed() == 0;
  }

  [[nodiscard]] std::string session_sql() const override { return memory_.values_sql(); }
  void recall(std::string_view sql) override { hear(sql); }

  void resume(const std::string& session) override {
    memory_.restore(db_, session);
    db_.query("SET autocommit = 1");
  }

 private:
  // START TRANSACTION would release the file's table locks.
  void open_transaction() override { db_.query("SET autocommit = 0; SAVEPOINT varve_alive"); }
  void commit_transaction() override { db_.query("COMMIT; SET autocommit = 1"); }

  void reset_session() override {
    if (!std::exchange(touched_session_, false)) return;
    db_.query("UNLOCK TABLES");
    db_.query(
        "SET NAMES utf8mb4, sql_mode = "
        "'STRICT_ALL_TABLES,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION', autocommit = 1, "
        "foreign_key_checks = 1, unique_checks = 1, time_zone = DEFAULT; USE " +
        quote_name(Dialect::mysql, db_.database()));
    limit_lock_waits();
  }

  void limit_lock_waits() {
    if (!options_.lock_timeout) return;
    const std::int64_t seconds = std::chrono::ceil<std::chrono::seconds>(*options_.lock_timeout).count();
    db_.query(fmt::format("SET lock_wait_timeout = {0}, innodb_lock_wait_timeout = {0}",
                          std::max<std::int64_t>(seconds, 1)));
  }

  std::string hear(std::string_view sql) {
    touched_session_ =
        touched_session_ ||
        !Cursor(Dialect::mysql, sql).at_any({"CREATE", "ALTER", "DROP", "INSERT", "UPDATE", "DELETE"});
    return memory_.hear(sql);
  }

  /// Under LOCK TABLES a session can reach no other table.
  [[nodiscard]] std::string locking_progress_too(std::string_view statement) const {
    Cursor sql(Dialect::mysql, statement);
    if (!sql.accept_any({"LOCK TABLES", "LOCK TABLE"})) return std::string(statement);
    return fmt::format("{}{} WRITE, {}", statement.substr(0, statement.size() - sql.rest().size()),
                       options_.progress_table, sql.rest());
  }

  std::string definitions_for(std::string_view sql) {
    Sha256 hash;
    for (const std::string& table : tables_changed_by(sql)) {
      std::vector<Row> rows;
      succeeds("SHOW CREATE TABLE " + quote_name(Dialect::mysql, table), &rows);
      add_definition(hash.add_field(table), rows.empty() ? "" : rows[0].at(1).value_or(""));
    }
    return hash.finish();
  }

  bool succeeds(std::string_view sql, std::vector<Row>* rows = nullptr) {
    try {
      std::vector<Row> result = db_.query(sql);
      if (rows != nullptr) *rows = std::move(result);
      return true;
    } catch (const EngineError& error) {
      if (!error.is(Failure::Cause::statement)) throw;
      return false;
    }
  }

  mysql::Session& db_;
  ExecutorOptions options_;
  SessionMemory memory_;
  bool touched_session_ = false;
};

}  // namespace

std::unique_ptr<Executor> make_mysql_executor(Connection& db, const ExecutorOptions& options) {
  return std::make_unique<MysqlExecutor>(dynamic_cast<mysql::Session&>(db), options);
}

}  // namespace varve
