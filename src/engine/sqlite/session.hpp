#pragma once

#include <chrono>
#include <map>
#include <memory>

#include "engine/session/connection.hpp"
#include "engine/session/target.hpp"
#include "engine/session/waiting.hpp"
#include "engine/sqlite/file_lock.hpp"

struct sqlite3;

namespace varve::sqlite {

/// Starts with foreign keys enforced and double-quoted strings accepted, as Stacks' connections do.
class Session final : public Connection {
 public:
  /// Creates a file that is missing.
  explicit Session(const Target& target);

  [[nodiscard]] Dialect dialect() const override { return Dialect::sqlite; }
  [[nodiscard]] std::string engine() const override;
  std::unique_ptr<Executor> make_executor(const ExecutorOptions& options) override;

  std::vector<std::string> table_names() override;
  std::vector<std::string> taken_names() override;
  std::vector<std::string> tables_depending_on(const std::vector<std::string>& tables) override;
  std::string home_schema() override { return "main"; }
  void drop_everything() override;

  [[nodiscard]] bool in_transaction() const override;
  void roll_back() noexcept override;
  bool try_lock(std::string_view name) override;
  void unlock(std::string_view name) noexcept override;

  /// Unlike the pragma, this works inside a transaction too.
  void enforce_foreign_keys(bool on);
  /// Whether a double-quoted name that names nothing is taken for a string.
  void accept_quoted_strings(bool on);
  /// Whether a commit would fail on a deferred foreign key.
  [[nodiscard]] bool has_deferred_violations() const;
  /// How long a statement waits for another writer.
  void set_lock_timeout(std::chrono::milliseconds timeout) { lock_timeout_ = timeout; }
  /// Makes the session wait and cancel in varve's way, which `PRAGMA busy_timeout` replaces.
  void install_handlers();

  /// Makes this a session that only reads, never waits, and knows only the tables that were made first.
  void read_ledger_only();

  /// From now on ATTACH gets a private copy of its file, and VACUUM INTO writes none.
  void spare_other_files() { spares_other_files_ = true; }

  /// The whole database as bytes.
  std::optional<std::string> image();
  /// Replaces an in-memory database. False, and no change, if the bytes are not a database.
  bool restore(std::string_view image);

 private:
  struct Close {
    void operator()(sqlite3* db) const noexcept;
  };

  void run(std::string_view sql, std::vector<Row>* rows) override;
  Schema read_schema(TableFilter wanted) override;
  [[noreturn]] void fail(std::size_t statement_offset) const;
  bool keeps_waiting(int attempt);
  /// False for a statement that touches no other file.
  bool run_sparing_files(std::string_view sql);

  std::unique_ptr<sqlite3, Close> db_;
  std::map<std::string, FileLock, std::less<>> locks_;
  std::chrono::milliseconds lock_timeout_ = std::chrono::seconds(30);
  Stopwatch blocked_;
  bool spares_other_files_ = false;
};

/// Spares each of SQLite's allocations a lock. It holds for the whole process, so only a program may ask
/// for it, never the library, and only before the first connection.
void skip_memory_statistics();

}  // namespace varve::sqlite
