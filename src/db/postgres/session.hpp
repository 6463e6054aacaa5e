#pragma once

#include <memory>

#include "db/common/connection.hpp"
#include "db/common/target.hpp"

struct pg_conn;

namespace varve::postgres {

/// `execute` also takes several statements at once.
class Session final : public Connection {
 public:
  explicit Session(const Target& target);

  [[nodiscard]] Dialect dialect() const override { return Dialect::postgres; }
  [[nodiscard]] std::string engine() const override;

  Schema introspect() override;
  Schema introspect(const std::vector<std::string>& tables) override;
  std::vector<std::string> table_names() override;
  bool is_empty() override;
  void drop_everything() override;

  [[nodiscard]] bool in_transaction() const override;
  void roll_back() noexcept override;
  bool try_lock(std::string_view name) override;
  void unlock(std::string_view name) noexcept override;
  [[nodiscard]] bool pooled() const override { return pooled_; }

  /// Whether a `COPY ... FROM STDIN` has been executed and waits for its rows.
  [[nodiscard]] bool copying() const { return copying_; }
  void copy_rows(std::string_view text);
  void end_copy();

 private:
  struct Close {
    void operator()(pg_conn* connection) const noexcept;
  };

  void run(std::string_view sql, std::vector<Row>* rows) override;
  void read_results(std::string_view sql, std::vector<Row>* rows);
  void await_result();
  [[noreturn]] void fail_on_connection() const;
  void attempt(const std::string& sql) noexcept;

  std::unique_ptr<pg_conn, Close> connection_;
  bool pooled_ = false;
  bool copying_ = false;
  bool cancelled_ = false;  ///< Whether the server was asked to cancel the latest statement.
};

/// A session on the target's server that does not need the target's database.
std::unique_ptr<Session> connect_to_server(const Target& target);

/// Like the constructor, but it tells a missing database from other failures.
std::unique_ptr<Session> connect(const Target& target);

}  // namespace varve::postgres
