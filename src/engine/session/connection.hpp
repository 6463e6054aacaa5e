#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "schema/dialect.hpp"
#include "schema/schema.hpp"

namespace varve {

/// Values as text; NULL is nothing.
using Row = std::vector<std::optional<std::string>>;

/// Calls its argument with each statement of some files, which are read only then.
using StatementSource = std::function<void(const std::function<void(std::string_view)>&)>;

/// The part of a database that belongs to one history.
struct Territory {
  /// Without the ledger's. Those outside the home schema are qualified.
  std::vector<std::string> tables;
  std::function<void()> clear;  ///< Drops all of it, with the ledger.
};

/// The tables that are asked for; null for all.
using TableFilter = const std::vector<std::string>*;

class Executor;
struct ExecutorOptions;
class LockWatcher;

/// One session with an engine. A failure throws an `EngineError` in the engine's own words.
class Connection {
 public:
  Connection() = default;
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  virtual ~Connection() = default;

  [[nodiscard]] virtual Dialect dialect() const = 0;
  /// The product and its version, such as "MariaDB 10.11.6".
  [[nodiscard]] virtual std::string engine() const = 0;

  /// Runs one statement.
  void execute(std::string_view sql) {
    if (screen_) screen_(sql);
    run(sql, nullptr);
  }
  std::vector<Row> query(std::string_view sql) {
    std::vector<Row> rows;
    run(sql, &rows);
    return rows;
  }
  /// The first column of a query's rows, with "" for NULL.
  std::vector<std::string> column(std::string_view sql);
  /// The first value of a query; "" for NULL or no row.
  std::string value(std::string_view sql);
  /// The rows of a statement, or nothing if the engine refuses it.
  std::optional<std::vector<Row>> try_query(std::string_view sql);
  /// A query that holds a user's expression. It fails rather than miss rows that a policy hides, and a
  /// failure leaves an open transaction usable.
  virtual std::vector<Row> query_every_row(std::string_view sql) { return query(sql); }

  virtual std::unique_ptr<Executor> make_executor(const ExecutorOptions& options) = 0;
  /// Null where every write keeps all other writers waiting.
  virtual std::unique_ptr<LockWatcher> make_lock_watcher();

  /// All that the database holds, except the ledger and the `varve_*` tables.
  Schema introspect() { return read_schema(nullptr); }
  /// The same, but of its tables only these. Much quicker on a large schema.
  Schema introspect(const std::vector<std::string>& tables) { return read_schema(&tables); }
  /// The names of the tables that `introspect` would report in the ledger's schema, sorted.
  virtual std::vector<std::string> table_names() = 0;
  /// Every name that a new table, or one of its indexes, constraints or types, could not be given too.
  virtual std::vector<std::string> taken_names() = 0;
  /// The tables that have a foreign key to one of these, share an enum type with one, or inherit from one.
  virtual std::vector<std::string> tables_depending_on(const std::vector<std::string>& tables) = 0;

  /// Where the server keeps no letter case in the names of tables, these are reported as they are given
  /// here from now on. False if that changes nothing.
  virtual bool prefer_spellings(const std::vector<std::string>& /*tables*/) { return false; }
  /// The schema that holds the ledger, or is to. On MySQL that is the database.
  virtual std::string home_schema() = 0;
  /// Where several schemas could hold the ledger of this history, settles which does. Throws if none can.
  virtual void settle_home_schema(const StatementSource& /*history*/) {}
  /// Turns a session that has only read to another schema, which is quicker than a new one. False if it
  /// cannot.
  virtual bool turn_to_schema(const std::string& /*schema*/) { return false; }
  /// All of the database, unless it has several schemas. Throws if anything outside depends on it.
  virtual Territory territory(const StatementSource& /*applied*/) {
    return {table_names(), [this] { drop_everything(); }};
  }
  /// Empties the whole database, ledger included.
  virtual void drop_everything() = 0;

  /// Whether the session now takes a backslash in a string for an escape.
  [[nodiscard]] virtual bool backslash_escapes() const { return false; }
  [[nodiscard]] virtual bool in_transaction() const = 0;
  /// Rolls back whatever is open. A connection that is lost has nothing open.
  virtual void roll_back() noexcept = 0;

  /// Takes a lock of this database without waiting. It dies with the session.
  virtual bool try_lock(std::string_view name) = 0;
  virtual void unlock(std::string_view name) noexcept = 0;
  /// On a cluster that lock holds on one node only. This one holds on all, and once it has passed to another
  /// runner, this session can commit nothing more. It needs the first.
  virtual bool try_lock_cluster() { return true; }
  virtual void unlock_cluster() noexcept {}
  /// After a failure: throws `lock-lost` if another runner has taken over.
  virtual void require_cluster_lock() {}
  /// For work that writes without an `Executor`: it starts only under that lock, which then stays.
  virtual void keeping_cluster_lock(const std::function<void()>& work) { work(); }
  /// Whether it is meant to take no writes, even where this account could write all the same.
  virtual bool is_read_only() { return false; }
  /// Whether each transaction may reach another session of the server. Then nothing outlasts a
  /// transaction: `try_lock` must be called inside one, and holds until it ends.
  [[nodiscard]] virtual bool pooled() const { return false; }

  /// From now on `execute` first passes each statement to `screen`, which refuses one by throwing.
  void screen_with(std::function<void(std::string_view)> screen) { screen_ = std::move(screen); }

 protected:
  /// Runs SQL, and adds its rows to `rows` unless that is null.
  virtual void run(std::string_view sql, std::vector<Row>* rows) = 0;
  virtual Schema read_schema(TableFilter wanted) = 0;
  /// To be asked several times a second while the engine works.
  [[nodiscard]] bool should_stop() const { return should_stop_ && should_stop_(); }

 private:
  friend class Interruptible;
  std::function<void(std::string_view)> screen_;
  std::function<bool()> should_stop_;
};

/// While this lives, the connection cancels a long statement once `should_stop` says so. Whatever cleans
/// up afterwards belongs outside it.
class Interruptible {
 public:
  Interruptible(Connection& db, std::function<bool()> should_stop)
      : db_(db), outer_(std::exchange(db.should_stop_, std::move(should_stop))) {}
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;
  ~Interruptible() { db_.should_stop_ = std::move(outer_); }

 private:
  Connection& db_;
  std::function<bool()> outer_;
};

}  // namespace varve
