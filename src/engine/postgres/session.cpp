#include "engine/postgres/session.hpp"

#include <fmt/core.h>

#include <array>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "engine/postgres/contents.hpp"
#include "engine/postgres/libpq.hpp"
#include "engine/postgres/settings.hpp"
#include "engine/session/engine_error.hpp"
#include "engine/session/waiting.hpp"
#include "sql/quote.hpp"

namespace varve::postgres {
namespace {

struct Clear {
  void operator()(PGresult* result) const noexcept { libpq().PQclear(result); }
};
using Result = std::unique_ptr<PGresult, Clear>;

std::string error_field(const PGresult* result, char code) {
  const char* text = libpq().PQresultErrorField(result, code);
  return text == nullptr ? "" : text;
}

/// The server counts characters from 1.
std::optional<std::size_t> byte_offset(std::string_view sql, std::int64_t position) {
  for (std::size_t i = 0; i < sql.size(); ++i) {
    const bool starts_character = (static_cast<unsigned char>(sql[i]) & 0xC0U) != 0x80U;
    if (starts_character && --position == 0) return i;
  }
  return std::nullopt;
}

Failure failure_of(const PGresult* result, std::string_view sql) {
  Failure failure{.message = error_field(result, PG_DIAG_MESSAGE_PRIMARY),
                  .hint = on_one_line(error_field(result, PG_DIAG_MESSAGE_HINT)),
                  .state = error_field(result, PG_DIAG_SQLSTATE)};
  if (failure.message.empty()) failure.message = on_one_line(libpq().PQresultErrorMessage(result));
  for (const char code : {PG_DIAG_MESSAGE_DETAIL, PG_DIAG_CONTEXT}) {
    const std::string more = error_field(result, code);
    if (!more.empty()) failure.message += fmt::format(" ({})", on_one_line(more));
  }
  if (const auto position = parse_integer(error_field(result, PG_DIAG_STATEMENT_POSITION))) {
    failure.offset = byte_offset(sql, *position);
  }
  if (failure.state == "55P03" || failure.state == "40P01") failure.cause = Failure::Cause::lock_timeout;
  return failure;
}

void read_rows(const PGresult* result, std::vector<Row>& rows) {
  const Libpq& pq = libpq();
  const int columns = pq.PQnfields(result);
  for (int line = 0; line < pq.PQntuples(result); ++line) {
    Row& row = rows.emplace_back();
    for (int column = 0; column < columns; ++column) {
      row.emplace_back();
      if (pq.PQgetisnull(result, line, column) == 0) row.back() = pq.PQgetvalue(result, line, column);
    }
  }
}

void discard_copied_rows(PGconn* connection) {
  for (char* row = nullptr; libpq().PQgetCopyData(connection, &row, 0) > 0;) libpq().PQfreemem(row);
}

bool send_cancel(PGconn* connection) {
  const std::unique_ptr<PGcancel, decltype(Libpq::PQfreeCancel)> request(libpq().PQgetCancel(connection),
                                                                         libpq().PQfreeCancel);
  std::array<char, 256> problem{};
  return libpq().PQcancel(request.get(), problem.data(), problem.size()) == 1;
}

/// Advisory locks belong to one database, and are numbers.
std::int64_t lock_key(std::string_view name) { return std::stoll(sha256(name).substr(0, 15), nullptr, 16); }

/// SET gives no row and takes no snapshot, as `set_config` would. It would quote a list as one item, though.
std::string set_statement(const std::string& name, const std::string& value, bool local) {
  const auto quote_part = [](std::string_view part) { return quote_name(Dialect::postgres, part); };
  const bool is_list = (name == "search_path" || name == "temp_tablespaces") && !value.empty();
  return fmt::format("SET {}{} = {}; ", local ? "LOCAL " : "", join(split(name, '.'), ".", quote_part),
                     is_list ? join(listed_names(value), ", ", literal) : literal(value));
}

bool is_missing(const Target& target) {
  try {
    const std::string name = quote_text(Dialect::postgres, target.database);
    return connect_to_server(target)->query("SELECT FROM pg_database WHERE datname = " + name).empty();
  } catch (const Error&) {
    return false;  // The first failure is the one to report.
  }
}

}  // namespace

void Session::Close::operator()(pg_conn* connection) const noexcept { libpq().PQfinish(connection); }

Session::Session(const Target& target) : connection_(log_in(target)), asked_schema_(target.schema) {
  const Libpq& pq = libpq();
  pq.PQsetNoticeProcessor(connection_.get(), [](void* /*self*/, const char* /*notice*/) {}, nullptr);
  // A pooler makes up the process id that it announces.
  proxied_ = value("SELECT pg_backend_pid()") != std::to_string(pq.PQbackendPID(connection_.get()));
  pooled_ = proxied_ && !target.keeps_session;
}

int Session::version() const { return libpq().PQserverVersion(connection_.get()); }

bool Session::backslash_escapes() const {
  const char* conforming = libpq().PQparameterStatus(connection_.get(), "standard_conforming_strings");
  return conforming != nullptr && std::string_view(conforming) == "off";
}

void Session::pin(const std::string& name, const std::string& value) {
  query(set_statement(name, value, /*local=*/pooled_));
  pinned_[name] = value;
}

std::string Session::pinning() const {
  return join(pinned_, "",
              [this](const auto& each) { return set_statement(each.first, each.second, pooled_); });
}

std::vector<Row> Session::inspect(std::string_view settings, std::string_view sql) {
  const bool nested = in_transaction();
  const std::string undo = nested ? "ROLLBACK TO varve_inspect; RELEASE varve_inspect" : "ROLLBACK";
  try {
    return query(fmt::format("{}; SET LOCAL transaction_read_only = on; {}{}; {}\n; {}",
                             nested ? "SAVEPOINT varve_inspect" : "BEGIN", pooled_ ? pinning() : "", settings,
                             sql, undo));
  } catch (const EngineError&) {
    attempt(undo);
    throw;
  }
}

std::vector<Row> Session::query_every_row(std::string_view sql) {
  return inspect("SET LOCAL row_security = off; SET LOCAL standard_conforming_strings = on", sql);
}

std::string Session::engine() const {
  return fmt::format("PostgreSQL {}.{}", version() / 10000, version() % 10000);
}

void Session::run(std::string_view sql, std::vector<Row>* rows) {
  cancelled_ = false;
  if (libpq().PQsendQuery(connection_.get(), std::string(sql).c_str()) == 0) fail_on_connection();
  read_results(sql, rows);
}

void Session::read_results(std::string_view sql, std::vector<Row>* rows) {
  const Libpq& pq = libpq();
  std::optional<Failure> failure;
  while (!copying_) {
    await_result();
    const Result result(pq.PQgetResult(connection_.get()));
    if (!result) break;
    const ExecStatusType status = pq.PQresultStatus(result.get());
    copying_ = status == PGRES_COPY_IN;
    if (status == PGRES_COPY_OUT) discard_copied_rows(connection_.get());
    if (status == PGRES_TUPLES_OK && rows != nullptr) read_rows(result.get(), *rows);
    const bool failed = status == PGRES_FATAL_ERROR || status == PGRES_BAD_RESPONSE;
    if (failed && !failure) failure = failure_of(result.get(), sql);
  }
  if (!failure) return;
  if (pq.PQstatus(connection_.get()) != CONNECTION_OK) failure->cause = Failure::Cause::connection_lost;
  if (cancelled_) failure = {.cause = Failure::Cause::cancelled, .message = "interrupted"};
  throw EngineError(std::move(*failure));
}

void Session::await_result() {
  const Libpq& pq = libpq();
  while (pq.PQisBusy(connection_.get()) != 0) {
    if (becomes_readable(pq.PQsocket(connection_.get()))) {
      if (pq.PQconsumeInput(connection_.get()) == 0) return;
    } else if (should_stop()) {
      cancelled_ = send_cancel(connection_.get());
    }
  }
}

void Session::fail_on_connection() const {
  const bool lost = libpq().PQstatus(connection_.get()) != CONNECTION_OK;
  throw EngineError({.cause = lost ? Failure::Cause::connection_lost : Failure::Cause::statement,
                     .message = on_one_line(libpq().PQerrorMessage(connection_.get()))});
}

void Session::copy_rows(std::string_view text) {
  if (!copying_) return;
  if (!text.empty()) {
    if (libpq().PQputCopyData(connection_.get(), text.data(), static_cast<int>(text.size())) != 1)
      fail_on_connection();
    return;
  }
  copying_ = false;
  if (libpq().PQputCopyEnd(connection_.get(), nullptr) != 1) fail_on_connection();
  read_results("", nullptr);
}

std::vector<std::string> Session::tables_depending_on(const std::vector<std::string>& tables) {
  return column(fmt::format(R"(
WITH RECURSIVE family AS (
  SELECT oid FROM pg_class WHERE relname = ANY (ARRAY[{}]::name[])
    AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
  UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = family.oid),
enums AS (
  SELECT atttypid FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
  WHERE attrelid IN (SELECT * FROM family) AND typtype = 'e')
SELECT concat(nullif(nspname, current_schema()) || '.', relname)
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p') AND c.oid IN (
  SELECT * FROM family
  UNION SELECT conrelid FROM pg_constraint WHERE confrelid IN (SELECT * FROM family)
  UNION SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND refclassid = 'pg_type'::regclass
    AND refobjid IN (SELECT * FROM enums)))",
                            quote_texts(Dialect::postgres, tables)));
}

std::string Session::home_schema() {
  return home_schema_.empty() ? find_home_schema([](const std::string&) { return false; }) : home_schema_;
}
void Session::drop_everything() { drop(*this, list_contents(*this)); }

bool Session::in_transaction() const {
  const PGTransactionStatusType status = libpq().PQtransactionStatus(connection_.get());
  return status != PQTRANS_IDLE && status != PQTRANS_UNKNOWN;
}

void Session::attempt(const std::string& sql) noexcept {
  const Libpq& pq = libpq();
  if (std::exchange(copying_, false)) pq.PQputCopyEnd(connection_.get(), "abandoned");
  // This discards the results that are still unread. It fails only when the session, with all that it
  // held, is gone.
  pq.PQclear(pq.PQexec(connection_.get(), sql.c_str()));
}

void Session::roll_back() noexcept {
  if (in_transaction()) attempt("ROLLBACK");
}

bool Session::try_lock(std::string_view name) {
  return value(fmt::format("SELECT pg_try_advisory{}_lock({})", pooled_ ? "_xact" : "", lock_key(name))) ==
         "t";
}

void Session::unlock(std::string_view name) noexcept {
  if (!pooled_) attempt(fmt::format("SELECT pg_advisory_unlock({})", lock_key(name)));
}

std::unique_ptr<Session> connect_to_server(const Target& target) {
  Target server = target;
  try {
    server.database = "postgres";
    return std::make_unique<Session>(server);
  } catch (const Error& error) {
    // Only the server's own answer can differ for another database.
    if (error.diagnostics().front().message.find("FATAL") == std::string::npos) throw;
    server.database = "template1";
    return std::make_unique<Session>(server);
  }
}

std::unique_ptr<Session> connect(const Target& target) {
  try {
    return std::make_unique<Session>(target);
  } catch (const Error& error) {
    // libpq gives no SQLSTATE here, and the text is in the server's language. But it repeats the name.
    const std::string& message = error.diagnostics().front().message;
    const std::size_t reason = message.find(" failed: ");
    if (message.find(target.database, reason) != std::string::npos && is_missing(target)) {
      fail_for_missing_database(target);
    }
    throw;
  }
}

}  // namespace varve::postgres
