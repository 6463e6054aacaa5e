#include "engine/session/executor.hpp"

#include <algorithm>
#include <limits>
#include <span>
#include <utility>

#include "base/text.hpp"
#include "engine/sqlite/orphans.hpp"
#include "engine/sqlite/session.hpp"
#include "engine/sqlite/settings.hpp"
#include "sql/cursor.hpp"
#include "sql/quote.hpp"

namespace varve::sqlite {
namespace {

bool rereads_schema(std::string_view statement) {
  Cursor sql(Dialect::sqlite, statement);
  if (!sql.accept("ALTER TABLE")) return false;
  sql.name();
  return sql.at_any({"RENAME", "DROP"});
}

bool means_on(const std::string& value) {
  return value == "on" || value == "true" || value == "yes" || parse_integer(value).value_or(0) != 0;
}

class SqliteExecutor final : public Executor {
 public:
  SqliteExecutor(Session& db, const ExecutorOptions& options) : Executor(db), db_(db), settings_(db) {
    if (options.lock_timeout) db_.set_lock_timeout(*options.lock_timeout);
  }

  void start_file(const Header& header) override {
    generated_ = header.author == Author::varve;
    // These two roles have the text that somebody else wrote.
    takes_quoted_strings_ =
        !generated_ || header.role == Header::Role::baseline || header.role == Header::Role::objects;
    sets_pragmas_ = false;
  }

  void finish_file() override {
    if (orphans_) require_no_new_orphans(db_, *orphans_, tables_);
    reset_session(Temporaries::drop);
  }

  void set_in_own_transaction(bool inside) override {
    in_own_transaction_ = inside;
    if (!inside) savepoints_.clear();
  }

  void run(std::string_view sql) override {
    const std::optional<SettingChange> pragma = pragma_in(sql);
    if (pragma && pragma->name == "foreign_keys" && !pragma->value.empty()) {
      switch_foreign_keys(means_on(pragma->value));
      return;
    }
    sets_pragmas_ = sets_pragmas_ || (pragma && !generated_);
    settings_.observe(sql);
    // A rename or a drop reads the whole schema again, with whatever strings others have put in it.
    db_.accept_quoted_strings(takes_quoted_strings_ || rereads_schema(sql));
    db_.execute(sql);
    follow_savepoints(sql);
  }

  void run_alone(std::string_view sql, const JournalEntries* entries) override {
    settings_.observe(sql);
    Executor::run_alone(sql, entries);
  }

  // Only a statement that stands alone, or the end of the file's own transaction, calls for a commit.
  [[nodiscard]] std::size_t statements_per_commit() const override {
    return std::numeric_limits<std::size_t>::max();
  }

  // With keys off, rows may lack their parents until the file has put things right.
  [[nodiscard]] bool can_commit() const override { return savepoints_.empty() && !orphans_; }

  [[nodiscard]] bool can_take_another_file(std::size_t /*files*/) const override {
    return !sets_pragmas_ && !db_.has_deferred_violations();
  }

  void recall(std::string_view sql) override {
    const std::optional<SettingChange> pragma = pragma_in(sql);
    const bool lasts = pragma ? sets_connection(*pragma) || pragma->name == "foreign_keys"
                              : Cursor(Dialect::sqlite, sql).at_any({"ATTACH", "DETACH"});
    if (lasts) run(sql);
  }

  bool has_temporary(const std::string& name) override {
    return !db_.query("SELECT 1 FROM temp.sqlite_master WHERE name = " + quote_text(Dialect::sqlite, name))
                .empty();
  }

 private:
  void open_transaction(std::string_view /*modes*/) override {
    // SQLite scans its schema table at each CREATE, which is much slower once that outgrows the cache.
    if (!std::exchange(has_large_cache_, true)) db_.query("PRAGMA cache_size = -16384");
    db_.query("BEGIN IMMEDIATE");
  }

  void commit_transaction() override {
    if (orphans_) require_no_new_orphans(db_, *orphans_, tables_);
    db_.query("COMMIT");
  }

  void reset_session(Temporaries temporaries) override {
    orphans_.reset();
    set_in_own_transaction(false);
    settings_.restore();
    if (temporaries == Temporaries::drop && !generated_) settings_.drop_temporaries();
    db_.enforce_foreign_keys(true);
    db_.accept_quoted_strings(true);
  }

  /// SQLite would ignore the pragma in varve's transaction, and dropping the old copy of a rebuilt table
  /// would then cascade into its children. Inside the file's own transaction it would ignore it too, so
  /// there keys may go off, as the author meant, but never come back on.
  void switch_foreign_keys(bool on) {
    if (on && (in_own_transaction_ || !savepoints_.empty())) return;
    // A generated file has guards of its own.
    if (!on && !generated_ && !orphans_) {
      orphans_ = count_orphans(db_);
      tables_ = db_.table_names();
    }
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

  Session& db_;
  SessionSettings settings_;
  bool has_large_cache_ = false;
  bool takes_quoted_strings_ = true;
  bool generated_ = false;
  bool sets_pragmas_ = false;
  bool in_own_transaction_ = false;
  std::vector<std::string> savepoints_;
  std::optional<Orphans> orphans_;   ///< From when the file turned foreign keys off.
  std::vector<std::string> tables_;  ///< The tables at that time.
};

}  // namespace

std::unique_ptr<Executor> Session::make_executor(const ExecutorOptions& options) {
  return std::make_unique<SqliteExecutor>(*this, options);
}

}  // namespace varve::sqlite
