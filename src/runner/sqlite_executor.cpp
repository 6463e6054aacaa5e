#include <algorithm>
#include <limits>
#include <span>
#include <utility>

#include "base/text.hpp"
#include "db/sqlite/session.hpp"
#include "runner/executor.hpp"
#include "runner/sqlite_orphans.hpp"
#include "sql/cursor.hpp"

namespace varve {
namespace {

struct Pragma {
  std::string name;
  std::string value;  ///< Empty when it only asks.
};

std::optional<Pragma> pragma_in(std::string_view statement) {
  Cursor sql(Dialect::sqlite, statement);
  if (!sql.accept("PRAGMA")) return std::nullopt;
  Pragma pragma{.name = lower(sql.qualified_name().name)};
  if (sql.accept_any({"=", "("}) && !sql.at_end())
    pragma.value = lower(value_of(Dialect::sqlite, sql.next()));
  return pragma;
}

bool means_on(const std::string& value) {
  return value == "on" || value == "true" || value == "yes" || parse_integer(value).value_or(0) != 0;
}

class SqliteExecutor final : public Executor {
 public:
  SqliteExecutor(sqlite::Session& db, const ExecutorOptions& options) : Executor(db), db_(db) {
    if (options.lock_timeout) db_.set_lock_timeout(*options.lock_timeout);
  }

  void start_file(const Header& header) override {
    generated_ = header.author == Author::varve;
    db_.accept_quoted_strings(!generated_);
    sets_pragmas_ = false;
  }

  void finish_file() override {
    if (orphans_) require_no_new_orphans(db_, *orphans_);
    reset_session();
  }

  void set_bracketed(bool inside) override {
    bracketed_ = inside;
    if (!inside) savepoints_.clear();
  }

  void run(std::string_view sql) override {
    const std::optional<Pragma> pragma = pragma_in(sql);
    if (pragma && pragma->name == "foreign_keys" && !pragma->value.empty()) {
      switch_foreign_keys(means_on(pragma->value));
      return;
    }
    sets_pragmas_ = sets_pragmas_ || (pragma && !generated_);
    db_.execute(sql);
    follow_savepoints(sql);
  }

  // A commit could fall inside one of the file's savepoints.
  [[nodiscard]] std::size_t statements_per_commit() const override {
    return std::numeric_limits<std::size_t>::max();
  }

  [[nodiscard]] bool can_take_another_file() const override {
    return !sets_pragmas_ && !db_.has_deferred_violations();
  }

  void recall(std::string_view sql) override {
    const bool lasts = Cursor(Dialect::sqlite, sql)
                           .at_any({"ATTACH", "DETACH", "PRAGMA foreign_keys", "PRAGMA legacy_alter_table",
                                    "PRAGMA recursive_triggers", "PRAGMA ignore_check_constraints"});
    if (lasts) run(sql);
  }

 private:
  void open_transaction() override {
    // SQLite scans its schema table at each CREATE, which is much slower once that outgrows the cache.
    if (!std::exchange(has_large_cache_, true)) db_.query("PRAGMA cache_size = -16384");
    db_.query("BEGIN IMMEDIATE");
  }

  void commit_transaction() override {
    if (orphans_) require_no_new_orphans(db_, *orphans_);
    db_.query("COMMIT");
  }

  void reset_session() override {
    orphans_.reset();
    set_bracketed(false);
    db_.enforce_foreign_keys(true);
    db_.accept_quoted_strings(true);
    if (!sets_pragmas_ && db_.in_transaction()) return;
    db_.query(
        "PRAGMA legacy_alter_table = OFF; PRAGMA ignore_check_constraints = OFF; "
        "PRAGMA writable_schema = OFF; PRAGMA recursive_triggers = OFF");
  }

  /// SQLite would ignore the pragma in varve's transaction, and dropping the old copy of a rebuilt table
  /// would then cascade into its children. Inside the file's own transaction it would ignore it too, so
  /// there keys may go off, as the author meant, but never come back on.
  void switch_foreign_keys(bool on) {
    if (on && (bracketed_ || !savepoints_.empty())) return;
    // A generated file has guards of its own.
    if (!on && !generated_ && !orphans_) orphans_ = count_orphans(db_);
    db_.enforce_foreign_keys(on);
  }

  void follow_savepoints(std::string_view statement) {
    Cursor sql(Dialect::sqlite, statement);
    if (sql.accept("SAVEPOINT")) {
      savepoints_.push_back(lower(sql.name()));
    } else if (sql.accept_any({"RELEASE SAVEPOINT", "RELEASE"})) {
      const std::string name = lower(sql.name());
      const auto released = std::ranges::find_end(savepoints_, std::span(&name, 1));
      savepoints_.erase(released.begin(), savepoints_.end());
    }
  }

  sqlite::Session& db_;
  bool has_large_cache_ = false;
  bool generated_ = false;
  bool sets_pragmas_ = false;
  bool bracketed_ = false;
  std::vector<std::string> savepoints_;
  std::optional<Orphans> orphans_;  ///< From when the file turned foreign keys off.
};

}  // namespace

std::unique_ptr<Executor> make_sqlite_executor(Connection& db, const ExecutorOptions& options) {
  return std::make_unique<SqliteExecutor>(dynamic_cast<sqlite::Session&>(db), options);
}

}  // namespace varve
