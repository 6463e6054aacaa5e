#pragma once

// All that differs between the engines in running a file's statements.

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "engine/session/connection.hpp"
#include "engine/session/engine_error.hpp"
#include "history/header.hpp"

namespace varve {

struct ExecutorOptions {
  /// How long a statement waits for a table that is in use. Nothing leaves it to the engine.
  std::optional<std::chrono::milliseconds> lock_timeout;
  std::string progress_table;  ///< Empty when no progress is recorded.
};

/// A footprint describes what a statement is about to change, so that after a crash the catalog can show
/// whether it ran. This is the footprint of a statement for which the catalog cannot.
inline constexpr std::string_view kNoFootprint = "unknown";

/// The statements that record a statement which runs outside any transaction.
struct JournalEntries {
  std::string before;  ///< That it is under way. Empty if running it again can do no harm.
  std::function<std::string()> after;
};

class Executor {
 public:
  explicit Executor(Connection& db) : db_(db) {}
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  [[nodiscard]] Connection& db() const { return db_; }

  // `begin` does nothing in an open transaction, and the other two do nothing outside one.
  void begin(std::string_view modes = {});
  void commit();
  void roll_back() noexcept;
  /// The next attempt at a file may need the temporary tables of the part that is committed.
  enum class Temporaries : std::uint8_t { drop, keep };
  /// Rolls back, and undoes what a file has done to the session.
  void abandon(Temporaries temporaries = Temporaries::drop) noexcept;

  virtual void start_file(const Header& header) = 0;
  /// Whether the last part of a stepwise file can stay open, to commit along with its ledger row.
  [[nodiscard]] virtual bool can_finish_uncommitted() const { return false; }
  /// Makes the file's last checks, and undoes what it has done to the session.
  virtual void finish_file() = 0;
  /// Called when the file enters and leaves a transaction of its own.
  virtual void set_in_own_transaction(bool /*inside*/) {}

  /// Whether the statement is meant for another version of the engine, and nothing to this one.
  [[nodiscard]] virtual bool is_for_another_version(std::string_view /*sql*/) const { return false; }

  /// Runs a statement in the open transaction.
  virtual void run(std::string_view sql) = 0;
  /// The same, but others do not queue behind it for long while it waits for a lock.
  virtual void run_yielding(std::string_view sql) { run(sql); }
  /// Takes the rows of a COPY, and then an empty piece.
  virtual void copy_rows(std::string_view /*rows*/) {}
  /// Runs a statement outside any transaction, between its entries if there are any, with gaps as small
  /// as the engine allows.
  virtual void run_alone(std::string_view sql, const JournalEntries* entries);
  /// Writes to the journal, whatever the file has done to the session.
  virtual void write_journal(const std::string& sql) { db_.query(sql); }

  /// In a stepwise file, how many statements may go into one transaction.
  [[nodiscard]] virtual std::size_t statements_per_commit() const = 0;
  /// False while a commit would break up something that the file needs whole.
  [[nodiscard]] virtual bool can_commit() const { return true; }
  /// After a failed statement: whether those before it in the transaction can, and should, be kept.
  virtual bool keeps_earlier_statements() { return false; }
  /// Whether the transaction that holds this many finished files can take in another, to the same effect.
  [[nodiscard]] virtual bool can_take_another_file(std::size_t /*files*/) const { return false; }

  // Tables that have no transactions.

  virtual bool has_tables_without_transactions() { return false; }
  /// Whether the statement may write to one.
  virtual bool outlives_rollback(std::string_view /*sql*/) { return false; }
  /// Just after a failure: rolls back, and tells whether that left nothing behind.
  virtual bool rolls_back_cleanly() { return true; }

  // Going on with a file that an earlier attempt began.

  /// How whatever a statement changes looks now. Empty if running it again can do no harm.
  virtual std::string footprint(std::string_view /*sql*/) { return ""; }
  enum class Outcome : std::uint8_t { no_effect, took_effect, unknown };
  /// What became of a statement that was under way, with that footprint before it. It drops what a failed
  /// statement left, such as an invalid index.
  virtual Outcome outcome_of(std::string_view /*sql*/, const std::string& /*footprint*/) {
    return Outcome::no_effect;
  }
  /// After `run_alone` has thrown: whether the statement is known to have changed nothing.
  virtual bool failed_cleanly(std::string_view /*sql*/, const std::string& /*footprint*/,
                              const Failure& /*failure*/) {
    return true;
  }

  /// An SQL expression for the session's variables and settings, which `resume` restores in a later attempt.
  [[nodiscard]] virtual std::string session_sql() const { return "NULL"; }
  /// Called with each statement that has taken effect already, in order.
  virtual void recall(std::string_view sql) = 0;
  /// After the last `recall`, with what `session_sql` gave then. Gives the temporary tables that the
  /// session may have had besides those which a CREATE of its own has made.
  virtual std::vector<std::string> resume(const std::string& /*session*/) { return {}; }
  virtual bool has_temporary(const std::string& name) = 0;

 protected:
  virtual void open_transaction(std::string_view modes) = 0;
  virtual void commit_transaction() { db_.query("COMMIT"); }
  /// Whether temporary tables are as the last commit left them once a transaction is rolled back.
  [[nodiscard]] virtual bool rolls_back_temporaries() const { return true; }
  virtual void reset_session(Temporaries temporaries) = 0;

 private:
  Connection& db_;
  bool open_ = false;
};

}  // namespace varve
