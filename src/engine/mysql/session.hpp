#pragma once

#include <memory>

#include "engine/mysql/cluster_lock.hpp"
#include "engine/session/server_session.hpp"
#include "engine/session/target.hpp"

struct st_mysql;

namespace varve::mysql {

/// `execute` also takes several statements at once. The server runs them until one fails, even if the
/// client has died meanwhile.
class Session final : public ServerSession {
 public:
  /// With no database named, it is a session with the server.
  explicit Session(Target target);

  [[nodiscard]] Dialect dialect() const override { return Dialect::mysql; }
  [[nodiscard]] std::string engine() const override;
  std::unique_ptr<Executor> make_executor(const ExecutorOptions& options) override;
  std::unique_ptr<LockWatcher> make_lock_watcher() override;

  std::vector<std::string> table_names() override;
  std::vector<std::string> taken_names() override;
  std::vector<std::string> tables_depending_on(const std::vector<std::string>& tables) override;
  bool prefer_spellings(const std::vector<std::string>& tables) override;
  std::string home_schema() override { return database_; }
  void drop_everything() override;

  [[nodiscard]] bool backslash_escapes() const override;
  [[nodiscard]] bool in_transaction() const override;
  void roll_back() noexcept override;
  bool try_lock(std::string_view name) override;
  void unlock(std::string_view name) noexcept override;

  bool try_lock_cluster() override;
  void unlock_cluster() noexcept override;
  void require_cluster_lock() override;
  void keeping_cluster_lock(const std::function<void()>& work) override;
  /// Null unless the session holds it.
  [[nodiscard]] ClusterLock* cluster_lock() const {
    return cluster_lock_ && cluster_lock_->is_held() ? cluster_lock_.get() : nullptr;
  }

  std::string database() override { return database_; }
  std::string server_id() override;
  bool is_read_only() override;
  std::vector<std::string> databases() override;
  std::vector<std::string> user_databases() override;
  std::set<std::string> names_outside(const std::string& target_database) override;
  void create_database(const std::string& name, const std::optional<Defaults>& like) override;
  void drop_database(const std::string& name) override;
  Defaults defaults() override;
  bool imitate(const Defaults& defaults) override;
  bool is_empty() override;
  std::string note_state() override;
  void return_to(const std::string& note) override;
  std::optional<std::string> find_loan_table() override;

  [[nodiscard]] bool is_mariadb() const;
  /// Such as 80033.
  [[nodiscard]] int version() const;
  /// The size of the largest request that the server takes.
  [[nodiscard]] std::size_t largest_request() const { return largest_request_; }

  /// Notes how a statement spells a table, unless a spelling is known.
  void note_spelling(const std::string& table);
  /// A table's name as it was spelled before the server took its letter case away.
  [[nodiscard]] std::string spelling_of(const std::string& table) const;
  /// How many statements of the latest request succeeded.
  [[nodiscard]] std::size_t statements_completed() const { return completed_; }

 private:
  struct Close {
    void operator()(st_mysql* connection) const noexcept;
  };

  /// Connects a handle that `mysql_init` has just made. Throws if it cannot.
  static void log_in(st_mysql* connection, const Target& target);
  void run(std::string_view sql, std::vector<Row>* rows) override;
  Schema read_schema(TableFilter wanted) override;
  /// SHOW CREATE TABLE is in a character set of three bytes, and prints any wider character as `?` or as
  /// hexadecimal. This puts those of defaults, enum values and expressions back, from where they are whole.
  void restore_wide_characters(Table& table);
  void await_result();
  void read_rows(std::vector<Row>* rows);
  [[noreturn]] void fail() const;
  void attempt(std::string_view sql) noexcept;
  [[nodiscard]] unsigned status() const;
  [[nodiscard]] std::string lock_name(std::string_view name) const;

  Target target_;
  std::unique_ptr<st_mysql, Close> connection_;
  std::string id_;        ///< The server's number for this session.
  std::string database_;  ///< As the server calls it.
  std::size_t largest_request_ = 0;
  bool folds_case_ = false;                       ///< `lower_case_table_names`.
  std::map<std::string, std::string> spellings_;  ///< By the name in lower case.
  Cluster cluster_ = Cluster::none;
  std::unique_ptr<ClusterLock> cluster_lock_;
  std::size_t completed_ = 0;
  bool cancelled_ = false;  ///< Whether the server was asked to cancel the latest statement.
};

/// A session on the target's server that does not need the target's database.
std::unique_ptr<Session> connect_to_server(Target target);

}  // namespace varve::mysql
