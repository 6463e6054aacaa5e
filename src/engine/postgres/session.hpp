#pragma once

#include <memory>

#include "engine/session/server_session.hpp"
#include "engine/session/target.hpp"

struct pg_conn;

namespace varve::postgres {

/// `execute` also takes several statements at once.
class Session final : public ServerSession {
 public:
  explicit Session(const Target& target);

  [[nodiscard]] Dialect dialect() const override { return Dialect::postgres; }
  [[nodiscard]] std::string engine() const override;
  std::vector<Row> query_every_row(std::string_view sql) override;
  std::unique_ptr<Executor> make_executor(const ExecutorOptions& options) override;
  std::unique_ptr<LockWatcher> make_lock_watcher() override;

  std::vector<std::string> table_names() override;
  std::vector<std::string> taken_names() override;
  std::vector<std::string> tables_depending_on(const std::vector<std::string>& tables) override;
  std::string home_schema() override;
  void settle_home_schema(const StatementSource& history) override;
  bool turn_to_schema(const std::string& schema) override;
  Territory territory(const StatementSource& applied) override;
  void drop_everything() override;

  [[nodiscard]] bool backslash_escapes() const override;
  [[nodiscard]] bool in_transaction() const override;
  void roll_back() noexcept override;
  bool try_lock(std::string_view name) override;
  void unlock(std::string_view name) noexcept override;
  [[nodiscard]] bool pooled() const override { return pooled_; }

  std::string database() override;
  std::string server_id() override;
  bool is_read_only() override;
  std::vector<std::string> databases() override;
  std::vector<std::string> user_databases() override;
  std::vector<std::string> user_schemas() override;
  std::set<std::string> names_outside(const std::string& target_database) override;
  void create_database(const std::string& name, const std::optional<Defaults>& like) override;
  void drop_database(const std::string& name) override;
  Defaults defaults() override;
  bool imitate(const Defaults& defaults) override;
  bool is_empty() override;
  std::string note_state() override;
  void return_to(const std::string& note) override;
  std::optional<std::string> find_loan_table() override;

  /// Such as 150004.
  [[nodiscard]] int version() const;
  /// Whether a proxy stands in between, which may have made settings of its own in the session.
  [[nodiscard]] bool proxied() const { return proxied_; }

  /// Makes a setting part of how the session begins. Behind a pooler it holds where `pinning` has run.
  void pin(const std::string& name, const std::string& value);
  /// The statements that make those settings: behind a pooler, for the open transaction only.
  [[nodiscard]] std::string pinning() const;
  /// A query that can write nothing, under `SET LOCAL` statements. It leaves the session, and a transaction
  /// that is open, as they were even if it fails.
  std::vector<Row> inspect(std::string_view settings, std::string_view sql);

  /// Sends rows to the `COPY ... FROM STDIN` that waits for them, if one does. Empty text ends the rows.
  void copy_rows(std::string_view text);

 private:
  struct Close {
    void operator()(pg_conn* connection) const noexcept;
  };

  /// Opens a connection, which the caller then owns. Throws if it cannot.
  static pg_conn* log_in(const Target& target);
  void run(std::string_view sql, std::vector<Row>* rows) override;
  Schema read_schema(TableFilter wanted) override;
  /// The schema that holds the ledger, or is to. `is_made` tells whether the history creates a schema: its
  /// ledger then went to the next one. Throws if the first schema is missing, or if a ledger further down the
  /// search path may or may not be about it.
  std::string find_home_schema(const std::function<bool(const std::string&)>& is_made);
  void read_results(std::string_view sql, std::vector<Row>* rows);
  void await_result();
  [[noreturn]] void fail_on_connection() const;
  void attempt(const std::string& sql) noexcept;

  std::unique_ptr<pg_conn, Close> connection_;
  std::map<std::string, std::string> pinned_;
  std::string asked_schema_;  ///< As `Target::schema`.
  std::string home_schema_;
  bool proxied_ = false;
  bool pooled_ = false;
  bool copying_ = false;    ///< Whether a COPY waits for its rows.
  bool cancelled_ = false;  ///< Whether the server was asked to cancel the latest statement.
};

/// A session on the target's server that does not need the target's database.
std::unique_ptr<Session> connect_to_server(const Target& target);

/// Like the constructor, but it tells a missing database from other failures.
std::unique_ptr<Session> connect(const Target& target);

}  // namespace varve::postgres
