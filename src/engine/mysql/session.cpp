#include "engine/mysql/session.hpp"

#include <errmsg.h>
#include <fmt/core.h>
#include <mysqld_error.h>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/mysql/connector.hpp"
#include "engine/session/catalog.hpp"
#include "engine/session/engine_error.hpp"
#include "engine/session/waiting.hpp"
#include "sql/quote.hpp"

namespace varve::mysql {
namespace {

/// The whole mode is stated, so that a file means the same on every server. Without strictness a value
/// that does not fit is cut short silently.
constexpr std::string_view kSettings =
    "SET NAMES utf8mb4, sql_mode = 'STRICT_ALL_TABLES,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION', "
    "autocommit = 1, foreign_key_checks = 1, unique_checks = 1, time_zone = DEFAULT, sql_safe_updates = 0, "
    "sql_quote_show_create = 1, sql_select_limit = 18446744073709551615, completion_type = 0";

/// What a packet holds besides its SQL, and a little to spare.
constexpr std::size_t kRequestOverhead = 8;

/// MySQL's, when a write on another member of the group has won.
constexpr unsigned kLostCertification = 3101;

Failure::Cause cause_of(unsigned error, std::string_view message) {
  switch (error) {
    // Only the storage engine's number tells that a write from another member has rolled this one back.
    case ER_ERROR_DURING_COMMIT:
      return message.find(" 149 ") != std::string_view::npos ? Failure::Cause::lock_timeout
                                                             : Failure::Cause::statement;
    case ER_LOCK_WAIT_TIMEOUT:
    case ER_LOCK_DEADLOCK:
    case kLostCertification:
      return Failure::Cause::lock_timeout;
    case CR_SERVER_GONE_ERROR:
    case CR_SERVER_LOST:
    case CR_SERVER_LOST_EXTENDED:
    case CR_SSL_CONNECTION_ERROR:
    case ER_CONNECTION_KILLED:
    case ER_SERVER_SHUTDOWN:
    case ER_UNKNOWN_COM_ERROR:  // From a Galera node that has lost the others.
      return Failure::Cause::connection_lost;
    default:
      return Failure::Cause::statement;
  }
}

}  // namespace

void Session::Close::operator()(st_mysql* connection) const noexcept { connector().mysql_close(connection); }

Session::Session(Target target) : target_(std::move(target)), connection_(connector().mysql_init(nullptr)) {
  log_in(connection_.get(), target_);
  const Row facts = query(fmt::format("{}; SELECT CONNECTION_ID(), DATABASE(), @@max_allowed_packet, "
                                      "@@lower_case_table_names",
                                      kSettings))
                        .at(0);
  id_ = field(facts, 0);
  database_ = field(facts, 1);
  largest_request_ = static_cast<std::size_t>(parse_integer(field(facts, 2)).value_or(0)) - kRequestOverhead;
  folds_case_ = field(facts, 3) != "0";
  cluster_ = join_cluster(*this);
}

bool Session::is_mariadb() const { return engine().starts_with("MariaDB"); }

std::string Session::engine() const {
  std::string_view version = connector().mysql_get_server_info(connection_.get());
  const bool mariadb = version.find("MariaDB") != std::string_view::npos;
  return fmt::format("{} {}", mariadb ? "MariaDB" : "MySQL", version.substr(0, version.find('-')));
}

int Session::version() const {
  const std::string name = engine();
  std::int64_t number = 0;
  for (const std::string_view part : split(split(name, ' ').back(), '.'))
    number = (number * 100) + parse_integer(part).value_or(0);
  return static_cast<int>(number);
}

void Session::run(std::string_view sql, std::vector<Row>* rows) {
  const Connector& api = connector();
  completed_ = 0;
  cancelled_ = false;
  if (cluster_lock_) cluster_lock_->pulse();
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
    if (cluster_lock_) cluster_lock_->pulse();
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
  throw EngineError(
      {.cause = cause_of(api.mysql_errno(connection_.get()), api.mysql_error(connection_.get())),
       .message = on_one_line(api.mysql_error(connection_.get())),
       .state = api.mysql_sqlstate(connection_.get())});
}

std::vector<std::string> Session::tables_depending_on(const std::vector<std::string>& tables) {
  return column(
      "SELECT DISTINCT table_name FROM information_schema.referential_constraints "
      "WHERE constraint_schema = DATABASE() AND referenced_table_name IN (" +
      quote_texts(Dialect::mysql, tables) + ")");
}

bool Session::prefer_spellings(const std::vector<std::string>& tables) {
  if (!folds_case_) return false;
  for (const std::string& table : tables) spellings_[lower(table)] = table;
  return true;
}

void Session::note_spelling(const std::string& table) {
  if (folds_case_) spellings_.try_emplace(lower(table), table);
}

std::string Session::spelling_of(const std::string& table) const {
  const std::string* spelling = find_in(spellings_, lower(table));
  return spelling == nullptr ? table : *spelling;
}

unsigned Session::status() const {
  unsigned flags = 0;
  connector().mariadb_get_infov(connection_.get(), MARIADB_CONNECTION_SERVER_STATUS, &flags);
  return flags;
}

bool Session::in_transaction() const { return (status() & unsigned{SERVER_STATUS_IN_TRANS}) != 0; }

bool Session::backslash_escapes() const {
  return (status() & unsigned{SERVER_STATUS_NO_BACKSLASH_ESCAPES}) == 0;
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
  return "varve:" +
         Sha256().add_field(folds_case_ ? lower(database_) : database_).add(name).finish().substr(0, 48);
}

bool Session::try_lock(std::string_view name) {
  return value(fmt::format("SELECT GET_LOCK('{}', 0)", lock_name(name))) == "1";
}

void Session::unlock(std::string_view name) noexcept {
  attempt(fmt::format("DO RELEASE_LOCK('{}')", lock_name(name)));
}

bool Session::try_lock_cluster() {
  if (cluster_ == Cluster::none) return true;
  if (!cluster_lock_) cluster_lock_ = std::make_unique<ClusterLock>(*this, target_, cluster_);
  return cluster_lock_->try_take();
}

void Session::unlock_cluster() noexcept {
  if (cluster_lock() != nullptr) attempt(cluster_lock_->releasing());
  cluster_lock_.reset();
}

void Session::require_cluster_lock() {
  if (ClusterLock* lock = cluster_lock()) lock->require_still_held();
}

void Session::keeping_cluster_lock(const std::function<void()>& work) {
  ClusterLock* lock = cluster_lock();
  if (lock == nullptr) {
    work();
    return;
  }
  query(lock->fence(ClusterLock::Next::statement_alone));
  work();
  query(lock->fence(ClusterLock::Next::commit));
}

std::unique_ptr<Session> connect_to_server(Target target) {
  target.database.clear();
  return std::make_unique<Session>(std::move(target));
}

}  // namespace varve::mysql
