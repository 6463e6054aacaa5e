#include "db/mysql/session.hpp"

#include <errmsg.h>
#include <fmt/core.h>
#include <mysqld_error.h>

#include "base/hash.hpp"
#include "db/common/engine_error.hpp"
#include "db/common/waiting.hpp"
#include "db/mysql/connector.hpp"
#include "db/mysql/introspect.hpp"
#include "db/mysql/login.hpp"
#include "sql/quote.hpp"

namespace varve::mysql {
namespace {

/// The whole mode is stated, so that a file means the same on every server. Without strictness a value
/// that does not fit is cut short silently.
constexpr std::string_view kSettings =
    "SET NAMES utf8mb4, sql_mode = 'STRICT_ALL_TABLES,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION', "
    "autocommit = 1, foreign_key_checks = 1, unique_checks = 1, time_zone = DEFAULT, sql_safe_updates = 0";

Failure::Cause cause_of(unsigned error) {
  switch (error) {
    case ER_LOCK_WAIT_TIMEOUT:
    case ER_LOCK_DEADLOCK:
      return Failure::Cause::lock_timeout;
    case CR_SERVER_GONE_ERROR:
    case CR_SERVER_LOST:
    case CR_SERVER_LOST_EXTENDED:
    case CR_SSL_CONNECTION_ERROR:
    case ER_CONNECTION_KILLED:
    case ER_SERVER_SHUTDOWN:
      return Failure::Cause::connection_lost;
    default:
      return Failure::Cause::statement;
  }
}

}  // namespace

void Session::Close::operator()(st_mysql* connection) const noexcept { connector().mysql_close(connection); }

Session::Session(Target target) : target_(std::move(target)), connection_(connector().mysql_init(nullptr)) {
  log_in(connection_.get(), target_);
  id_ = value(fmt::format("{}; SELECT CONNECTION_ID()", kSettings));
}

void Session::restore_settings() {
  query(fmt::format("{}; USE {}", kSettings, quote_name(Dialect::mysql, target_.database)));
}

std::string Session::engine() const {
  std::string_view version = connector().mysql_get_server_info(connection_.get());
  const bool mariadb = version.find("MariaDB") != std::string_view::npos;
  return fmt::format("{} {}", mariadb ? "MariaDB" : "MySQL", version.substr(0, version.find('-')));
}

void Session::run(std::string_view sql, std::vector<Row>* rows) {
  const Connector& api = connector();
  completed_ = 0;
  cancelled_ = false;
  if (api.mysql_send_query(connection_.get(), sql.data(), sql.size()) != 0) fail();
  await_result();
  if (api.mysql_read_query_result(connection_.get()) != 0) fail();
  while (true) {
    read_rows(rows);
    ++completed_;
    if (api.mysql_more_results(connection_.get()) == 0) return;
    if (api.mysql_next_result(connection_.get()) > 0) fail();
  }
}

void Session::await_result() {
  while (!becomes_readable(static_cast<int>(connector().mysql_get_socket(connection_.get())))) {
    if (cancelled_ || !should_stop()) continue;
    cancelled_ = true;
    connect_to_server(target_)->execute("KILL QUERY " + id_);
  }
}

void Session::read_rows(std::vector<Row>* rows) {
  const Connector& api = connector();
  const std::unique_ptr<MYSQL_RES, decltype(api.mysql_free_result)> result(
      api.mysql_use_result(connection_.get()), api.mysql_free_result);
  while (char** values = result ? api.mysql_fetch_row(result.get()) : nullptr) {
    if (rows == nullptr) continue;
    const unsigned long* sizes = api.mysql_fetch_lengths(result.get());
    Row& row = rows->emplace_back(api.mysql_num_fields(result.get()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (values[i] != nullptr) row[i].emplace(values[i], sizes[i]);
    }
  }
  if (api.mysql_errno(connection_.get()) != 0) fail();
}

void Session::fail() const {
  if (cancelled_) throw EngineError({.cause = Failure::Cause::cancelled, .message = "interrupted"});
  const Connector& api = connector();
  throw EngineError({.cause = cause_of(api.mysql_errno(connection_.get())),
                     .message = on_one_line(api.mysql_error(connection_.get())),
                     .state = api.mysql_sqlstate(connection_.get())});
}

Schema Session::introspect() { return mysql::introspect(*this); }
Schema Session::introspect(const std::vector<std::string>& tables) {
  return mysql::introspect(*this, tables);
}
std::vector<std::string> Session::table_names() { return mysql::table_names(*this); }

std::vector<std::string> Session::drop_statements() {
  // The ledger goes first, so that a database that is left half dropped does not pass for a migrated one.
  const std::vector<Row> objects = query(R"(
    SELECT IF(table_type = 'VIEW', 'VIEW', 'TABLE'), table_name FROM information_schema.tables
    WHERE table_schema = DATABASE() ORDER BY table_name <> 'migrations';
    SELECT routine_type, routine_name FROM information_schema.routines WHERE routine_schema = DATABASE();
    SELECT 'EVENT', event_name FROM information_schema.events WHERE event_schema = DATABASE())");
  std::vector<std::string> statements;
  statements.reserve(objects.size());
  for (const Row& object : objects) {
    statements.push_back(fmt::format("DROP {} IF EXISTS {}", object[0].value_or(""),
                                     quote_name(Dialect::mysql, object[1].value_or(""))));
  }
  return statements;
}

bool Session::is_empty() { return drop_statements().empty(); }

void Session::drop_everything() {
  query("UNLOCK TABLES");
  restore_settings();
  query("SET foreign_key_checks = 0");
  for (const std::string& statement : drop_statements()) query(statement);
  query("SET foreign_key_checks = 1");
}

bool Session::in_transaction() const {
  unsigned status = 0;
  connector().mariadb_get_infov(connection_.get(), MARIADB_CONNECTION_SERVER_STATUS, &status);
  return (status & static_cast<unsigned>(SERVER_STATUS_IN_TRANS)) != 0;
}

// It fails only when the session, with all that it held, is gone.
void Session::attempt(std::string_view sql) noexcept {
  connector().mysql_real_query(connection_.get(), sql.data(), sql.size());
}

void Session::roll_back() noexcept {
  attempt("ROLLBACK");
  attempt("SET autocommit = 1");
}

// These names belong to the whole server, and MySQL allows 64 characters.
std::string Session::lock_name(std::string_view name) const {
  return "varve:" + Sha256().add_field(target_.database).add(name).finish().substr(0, 48);
}

bool Session::try_lock(std::string_view name) {
  return value(fmt::format("SELECT GET_LOCK('{}', 0)", lock_name(name))) == "1";
}

void Session::unlock(std::string_view name) noexcept {
  attempt(fmt::format("DO RELEASE_LOCK('{}')", lock_name(name)));
}

std::unique_ptr<Session> connect_to_server(Target target) {
  target.database.clear();
  return std::make_unique<Session>(std::move(target));
}

}  // namespace varve::mysql
