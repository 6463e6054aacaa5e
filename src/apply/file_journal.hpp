#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "apply/ledger.hpp"
#include "apply/temporaries.hpp"
#include "engine/session/executor.hpp"
#include "sql/splitter.hpp"
#include "varve/observer.hpp"

namespace varve {

/// Where a file that needs several transactions keeps its progress.
struct Bookmark {
  Ledger& ledger;
  Progress saved;  ///< With no statements, when the file is yet to start.
};

/// How far a statement has come that runs in batches.
struct BatchesDone {
  std::int64_t rows = 0;
  std::string rest = "1 = 1";  ///< The condition for the rows that are still to do.
};

/// Whether the footprint is that of such a statement.
bool is_between_batches(std::string_view footprint);

/// Which statements of one file have taken effect. With a bookmark it keeps that in the database, and goes on
/// from what an earlier attempt kept. Without one it only counts.
class FileJournal {
 public:
  FileJournal(const std::string& file, Executor& executor, Observer& observer, const Bookmark* bookmark);

  [[nodiscard]] bool is_kept() const { return bookmark_ != nullptr; }
  /// How many statements have been passed, and how many of those are not committed.
  [[nodiscard]] std::size_t position() const { return position_; }
  [[nodiscard]] std::size_t uncommitted() const { return position_ - committed_; }

  /// Asked of each statement in turn. Throws if that cannot be told, or if the statement cannot run any more.
  bool has_taken_effect(const SourceStatement& statement);
  /// Moves on to the next statement.
  void pass(std::string_view sql);
  /// After the last statement. Throws if the file has become shorter than its applied part.
  void require_caught_up() const;

  /// Commits the statements so far, together with the record of them.
  void checkpoint();
  /// The same after the last statement, unless the commit can wait for the file's ledger row.
  void finish();
  /// The present statement may be repeated, so the next checkpoint need not write for its sake.
  void leave_unrecorded() { committed_ = position_ + 1; }
  /// Runs `sql` outside any transaction, just after a checkpoint. `written` is the present statement as the
  /// file has it, for which `sql` may be a substitute.
  void run_alone(std::string_view sql, std::string_view written);

  /// Of the present statement, by an earlier attempt.
  [[nodiscard]] const BatchesDone& batches_done() const { return batches_done_; }
  /// Commits a batch of the present statement, together with the record of it.
  void commit_batch(const BatchesDone& done);

  /// Records that a transaction is to start whose rollback may leave something behind: at the present
  /// statement, or just past it if that is given.
  void mark_transaction(std::optional<std::string_view> past);
  /// After a statement has failed in a transaction: keeps what can be kept, and throws if it is unknown
  /// what took effect. `session` is what `Executor::session_sql` gave before the statement.
  void note_failure(const EngineError& error, const std::string& session, bool in_own_transaction);

 private:
  void recall(std::string_view sql);
  void require_same_start() const;
  bool settle(std::string_view sql, std::uint32_t line);
  void recall_batches(std::string_view footprint);
  [[nodiscard]] std::string setting_footprint(std::string_view value) const;
  [[nodiscard]] Diagnostic doubt(std::string_view footprint) const;
  [[noreturn]] void fail_in_doubt(const EngineError& error, std::string_view footprint) const;
  [[nodiscard]] Progress so_far() const;
  [[nodiscard]] Progress with(std::string_view sql) const;
  void save(const Progress& progress);

  const std::string& file_;
  Executor& executor_;
  Observer& observer_;
  const Bookmark* bookmark_;
  bool resuming_;
  TemporaryObjects temporaries_;
  std::size_t position_ = 0;
  std::size_t committed_ = 0;
  std::string digest_;
  std::string batched_;  ///< The digest of the present statement, if it runs in batches.
  BatchesDone batches_done_;
  /// While `mark_transaction`'s record stands: that record without its footprint.
  std::optional<Progress> unmarked_;
};

}  // namespace varve
