#pragma once

#include <memory>

#include "db/common/connection.hpp"
#include "db/common/target.hpp"

struct st_mysql;

namespace varve::mysql {

/// `execute` also takes several statements at once. The server runs them until one fails, even if the
/// client has died meanwhile.
class Session final : public Connection {
 public:
  /// With no database named, it is a session with the server.
  explicit Session(Target target);

  [[nodiscard]] Dialect dialect() const override { return Dialect::mysql; }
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

  /// Puts back the database and the settings that the session started with.
  void restore_settings();
  /// How many statements of the latest request succeeded.
  [[nodiscard]] std::size_t statements_completed() const { return completed_; }

 private:
  struct Close {
    void operator()(st_mysql* connection) const noexcept;
  };

  void run(std::string_view sql, std::vector<Row>* rows) override;
  void await_result();
  void read_rows(std::vector<Row>* rows);
  [[noreturn]] void fail() const;
  void attempt(std::string_view sql) noexcept;
  std::vector<std::string> drop_statements();
  [[nodiscard]] std::string lock_name(std::string_view name) const;

  Target target_;
  std::unique_ptr<st_mysql, Close> connection_;
  std::string id_;  ///< The server's number for this session.
  std::size_t completed_ = 0;
  bool cancelled_ = false;  ///< Whether the server was asked to cancel the latest statement.
};

/// A session on the target's server that does not need the target's database.
std::unique_ptr<Session> connect_to_server(Target target);

}  // namespace varve::mysql
