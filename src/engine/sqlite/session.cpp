#include "engine/sqlite/session.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "engine/session/engine_error.hpp"
#include "sql/cursor.hpp"
#include "sql/quote.hpp"

namespace varve::sqlite {
namespace {

/// Of SQLite's virtual machine: a few milliseconds of work.
constexpr int kStepsBetweenPolls = 100'000;

struct Finalize {
  void operator()(sqlite3_stmt* statement) const noexcept { sqlite3_finalize(statement); }
};

struct Free {
  void operator()(void* memory) const noexcept { sqlite3_free(memory); }
};

Row read_row(sqlite3_stmt* statement) {
  Row row(static_cast<std::size_t>(sqlite3_column_count(statement)));
  int column = 0;
  for (std::optional<std::string>& value : row) {
    if (const unsigned char* text = sqlite3_column_text(statement, column)) {
      value.emplace(reinterpret_cast<const char*>(text),
                    static_cast<std::size_t>(sqlite3_column_bytes(statement, column)));
    }
    ++column;
  }
  return row;
}

void configure(sqlite3* db, int option, bool on) { sqlite3_db_config(db, option, on ? 1 : 0, nullptr); }

}  // namespace

void Session::Close::operator()(sqlite3* db) const noexcept { sqlite3_close_v2(db); }

Session::Session(const Target& target) {
  if (!target.database.empty() && target.database != ":memory:") make_folders(parent_of(target.database));
  sqlite3* db = nullptr;
  const int status =
      sqlite3_open_v2(target.database.c_str(), &db,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  db_.reset(db);
  if (status != SQLITE_OK) fail_to_connect(target, sqlite3_errstr(status));
  enforce_foreign_keys(true);
  accept_quoted_strings(true);
  install_handlers();
}

void Session::install_handlers() {
  sqlite3_progress_handler(
      db_.get(), kStepsBetweenPolls,
      [](void* self) { return static_cast<Session*>(self)->should_stop() ? 1 : 0; }, this);
  sqlite3_busy_handler(
      db_.get(),
      [](void* self, int attempt) { return static_cast<Session*>(self)->keeps_waiting(attempt) ? 1 : 0; },
      this);
}

bool Session::keeps_waiting(int attempt) {
  if (attempt == 0) blocked_ = {};
  if (blocked_.elapsed() >= lock_timeout_ || should_stop()) return false;
  sqlite3_sleep(std::min(attempt + 1, 25));
  return true;
}

std::string Session::engine() const { return fmt::format("SQLite {}", sqlite3_libversion()); }

bool Session::run_sparing_files(std::string_view sql) {
  Cursor statement(Dialect::sqlite, sql);
  if (statement.accept("VACUUM")) return statement.reaches({"INTO"});
  if (!statement.accept_any({"ATTACH DATABASE", "ATTACH"}) || statement.peek().text == "''") return false;
  const std::string path = value(fmt::format("SELECT {}", statement.skip_to({"AS"})));
  statement.accept("AS");
  const std::string name = statement.name();
  query("ATTACH '' AS " + quote_name(Dialect::sqlite, name));

  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(path.c_str(), &opened, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, nullptr);
  const std::unique_ptr<sqlite3, Close> original(opened);
  if (status != SQLITE_OK) return true;  // The real ATTACH would create it, empty.
  sqlite3_backup* copying = sqlite3_backup_init(db_.get(), name.c_str(), opened, "main");
  if (copying == nullptr) fail(0);
  const bool copied = sqlite3_backup_step(copying, -1) == SQLITE_DONE;
  sqlite3_backup_finish(copying);
  if (!copied) throw EngineError({.message = fmt::format("cannot read {}", path)});
  return true;
}

void Session::run(std::string_view sql, std::vector<Row>* rows) {
  if (spares_other_files_ && run_sparing_files(sql)) return;
  const char* const end = sql.data() + sql.size();
  for (const char* next = sql.data(); next != end && *next != '\0';) {
    const auto offset = static_cast<std::size_t>(next - sql.data());
    const auto size = static_cast<int>(std::min<std::ptrdiff_t>(end - next, std::numeric_limits<int>::max()));
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(db_.get(), next, size, &prepared, &next) != SQLITE_OK) fail(offset);
    const std::unique_ptr<sqlite3_stmt, Finalize> statement(prepared);
    if (!statement) continue;
    int status = sqlite3_step(prepared);
    for (; status == SQLITE_ROW; status = sqlite3_step(prepared)) {
      if (rows != nullptr) rows->push_back(read_row(prepared));
    }
    if (status != SQLITE_DONE) fail(offset);
  }
}

void Session::fail(std::size_t statement_offset) const {
  const int code = sqlite3_errcode(db_.get());
  Failure failure{.message = sqlite3_errmsg(db_.get())};
  if (const int offset = sqlite3_error_offset(db_.get()); offset >= 0) {
    failure.offset = statement_offset + static_cast<std::size_t>(offset);
  }
  if (code == SQLITE_BUSY) failure.cause = Failure::Cause::lock_timeout;
  if (code == SQLITE_INTERRUPT || (code == SQLITE_BUSY && should_stop())) {
    failure = {.cause = Failure::Cause::cancelled, .message = "interrupted"};
  }
  if (code == SQLITE_NOTADB || code == SQLITE_CORRUPT || code == SQLITE_READONLY || code == SQLITE_CANTOPEN) {
    failure.message += fmt::format(": {}", sqlite3_db_filename(db_.get(), "main"));
  }
  if ((code == SQLITE_FULL || code == SQLITE_IOERR) && *sqlite3_db_filename(db_.get(), "main") == '\0')
    failure.message += " in the temporary folder, for which SQLITE_TMPDIR can name another";
  throw EngineError(std::move(failure));
}

std::vector<std::string> Session::tables_depending_on(const std::vector<std::string>& tables) {
  // Looking at the text first spares a pragma for each table that has no key at all.
  return column(
      "SELECT DISTINCT t.name FROM main.sqlite_master AS t, pragma_foreign_key_list(t.name, 'main') AS k "
      "WHERE t.type = 'table' AND t.sql LIKE '%REFERENCES%' AND k.\"table\" COLLATE NOCASE IN (" +
      quote_texts(Dialect::sqlite, tables) + ")");
}

void Session::drop_everything() {
  // The reset keeps WAL mode only if the schema has been read.
  query("SELECT 1 FROM sqlite_master LIMIT 1");
  configure(db_.get(), SQLITE_DBCONFIG_RESET_DATABASE, true);
  const int status = sqlite3_exec(db_.get(), "VACUUM", nullptr, nullptr, nullptr);
  configure(db_.get(), SQLITE_DBCONFIG_RESET_DATABASE, false);
  if (status != SQLITE_OK) fail(0);
}

bool Session::in_transaction() const { return sqlite3_get_autocommit(db_.get()) == 0; }

void Session::roll_back() noexcept {
  if (in_transaction()) sqlite3_exec(db_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

bool Session::try_lock(std::string_view name) {
  const std::string_view file = sqlite3_db_filename(db_.get(), "main");
  if (file.empty()) return true;  // Nobody else can reach a database in memory.
  return locks_.try_emplace(std::string(name), fmt::format("{}-{}.lock", file, name))
      .first->second.try_lock();
}

void Session::unlock(std::string_view name) noexcept {
  if (const auto lock = locks_.find(name); lock != locks_.end()) locks_.erase(lock);
}

void Session::enforce_foreign_keys(bool on) { configure(db_.get(), SQLITE_DBCONFIG_ENABLE_FKEY, on); }

void Session::accept_quoted_strings(bool on) {
  configure(db_.get(), SQLITE_DBCONFIG_DQS_DDL, on);
  configure(db_.get(), SQLITE_DBCONFIG_DQS_DML, on);
}

bool Session::has_deferred_violations() const {
  int current = 0;
  int highest = 0;
  sqlite3_db_status(db_.get(), SQLITE_DBSTATUS_DEFERRED_FKS, &current, &highest, 0);
  return current != 0;
}

// SQLite parses all of a schema before its first statement. With `writable_schema` it makes do with what
// it has when that is cut short, and a statement that needs more fails.
void Session::read_ledger_only() {
  constexpr int kStepsOfSchema = 200;  // Two dozen rows: the ledger's, and a framework's first tables.
  set_lock_timeout({});
  query("PRAGMA query_only = ON; PRAGMA writable_schema = ON; BEGIN");
  sqlite3_progress_handler(db_.get(), kStepsOfSchema, [](void* /*unused*/) { return 1; }, nullptr);
  sqlite3_exec(db_.get(), "SELECT 1 FROM sqlite_master LIMIT 0", nullptr, nullptr, nullptr);
  install_handlers();
}

std::optional<std::string> Session::image() {
  sqlite3_int64 size = 0;
  const std::unique_ptr<unsigned char, Free> bytes(sqlite3_serialize(db_.get(), "main", &size, 0));
  if (!bytes) return std::nullopt;
  return std::string(reinterpret_cast<const char*>(bytes.get()), static_cast<std::size_t>(size));
}

bool Session::restore(std::string_view image) {
  Session restored({.database = ":memory:"});
  auto* bytes = static_cast<unsigned char*>(sqlite3_malloc64(image.size()));
  if (bytes == nullptr) return false;
  std::memcpy(bytes, image.data(), image.size());
  const auto size = static_cast<sqlite3_int64>(image.size());
  sqlite3* db = restored.db_.get();
  if (sqlite3_deserialize(db, "main", bytes, size, size,
                          SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE) != SQLITE_OK ||
      sqlite3_exec(db, "SELECT 1 FROM sqlite_master LIMIT 1", nullptr, nullptr, nullptr) != SQLITE_OK) {
    return false;
  }
  db_.swap(restored.db_);
  install_handlers();
  return true;
}

void skip_memory_statistics() { sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); }

}  // namespace varve::sqlite
