#include "apply/file_journal.hpp"

#include <fmt/core.h>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

/// A footprint that a person has set, to say that the statement under way took effect.
constexpr std::string_view kSettled = "done";
/// The footprint of a file's own transaction that writes to a table without transactions.
constexpr std::string_view kInTransaction = "transaction";
/// Starts the footprint `batch DIGEST ROWS CONDITION`.
constexpr std::string_view kInBatches = "batch ";

/// Like a file's checksum, the digest is the same for LF and CRLF.
std::string digest_with(const std::string& digest, std::string_view sql) {
  const bool plain = sql.find('\r') == std::string_view::npos;
  const std::string folded = plain ? "" : replace_all(sql, "\r\n", "\n");
  return Sha256().add(digest).add(plain ? sql : folded).finish();
}

}  // namespace

bool is_between_batches(std::string_view footprint) { return footprint.starts_with(kInBatches); }

FileJournal::FileJournal(const std::string& file, Executor& executor, Observer& observer,
                         const Bookmark* bookmark)
    : file_(file),
      executor_(executor),
      observer_(observer),
      bookmark_(bookmark),
      resuming_(bookmark != nullptr && bookmark->saved.begun()),
      temporaries_(executor) {}

bool FileJournal::has_taken_effect(const SourceStatement& statement) {
  const std::string_view sql = statement.sql;
  batched_ = statement.batch() != nullptr ? digest_with({}, sql) : "";
  batches_done_ = {};
  if (resuming_ && position_ < bookmark_->saved.statements) {
    recall(sql);
    return true;
  }
  if (resuming_) {
    require_same_start();
    resuming_ = false;
    committed_ = position_;
    observer_.progress(fmt::format("{}: going on from line {}", file_, statement.line));
    const std::vector<std::string> temporaries = executor_.resume(bookmark_->saved.session);
    const bool done = settle(sql, statement.line);
    if (done) recall(sql);
    temporaries_.find_lost(temporaries);
    if (done) return true;
  }
  temporaries_.require_for(sql);
  return false;
}

void FileJournal::pass(std::string_view sql) {
  if (is_kept()) digest_ = digest_with(digest_, sql);
  ++position_;
}

void FileJournal::require_caught_up() const {
  if (resuming_) require_same_start();
}

void FileJournal::recall(std::string_view sql) {
  if (executor_.is_for_another_version(sql)) return;
  executor_.recall(sql);
  temporaries_.recall(sql);
}

void FileJournal::require_same_start() const {
  const Progress& saved = bookmark_->saved;
  if (position_ == saved.statements && digest_ == saved.digest) return;
  throw Error(
      {.code = "changed-while-unfinished",
       .message = fmt::format("an earlier run applied the first {} of this file, and that part has changed",
                              counted(saved.statements, "statement")),
       .hint = "restore that part; only the statements after it may be edited",
       .location = Location{.file = file_}});
}

// Whether a statement was under way, and took effect.
bool FileJournal::settle(std::string_view sql, std::uint32_t line) {
  const std::string& footprint = bookmark_->saved.footprint;
  if (footprint.empty() || footprint == kSettled) return footprint == kSettled;
  if (footprint == kInTransaction) throw Error(doubt(footprint));
  if (is_between_batches(footprint)) {
    recall_batches(footprint);
    return false;
  }
  const Executor::Outcome outcome =
      footprint == kNoFootprint ? Executor::Outcome::unknown : executor_.outcome_of(sql, footprint);
  if (outcome != Executor::Outcome::unknown) return outcome == Executor::Outcome::took_effect;
  const Diagnostic problem = doubt(footprint);
  const std::string question =
      fmt::format("{}:{}: {}. Did it take effect? [yes/no]", file_, line, problem.message);
  const std::string answer = lower(trim(observer_.ask(question).value_or("")));
  if (answer == "yes" || answer == "no") return answer == "yes";
  throw Error(problem);
}

void FileJournal::recall_batches(std::string_view footprint) {
  const std::string start = fmt::format("{}{} ", kInBatches, batched_);
  if (!footprint.starts_with(start)) {
    throw Error({.code = "changed-while-unfinished",
                 .message = "an earlier run applied some batches of this statement, and it has changed",
                 .hint = "restore it; or, to run it on all of the rows again, " + setting_footprint("")});
  }
  footprint.remove_prefix(start.size());
  const std::size_t space = footprint.find(' ');
  batches_done_ = {parse_integer(footprint.substr(0, space)).value_or(0),
                   std::string(footprint.substr(space + 1))};
}

void FileJournal::commit_batch(const BatchesDone& done) {
  if (!is_kept()) {
    executor_.commit();
    return;
  }
  Progress progress = so_far();
  progress.footprint = fmt::format("{}{} {} {}", kInBatches, batched_, done.rows, done.rest);
  save(progress);
}

std::string FileJournal::setting_footprint(std::string_view value) const {
  return fmt::format("run `UPDATE {} SET footprint = '{}' WHERE migration = {}`", kProgressTable, value,
                     quote_text(executor_.db().dialect(), bookmark_->saved.name));
}

Diagnostic FileJournal::doubt(std::string_view footprint) const {
  if (footprint == kInTransaction) {
    return {.code = "uncertain-statement",
            .message =
                "a run ended within this transaction, and tables without transactions, such as "
                "MyISAM's, keep what it wrote",
            .hint = "undo that by hand, and then " + setting_footprint("")};
  }
  return {.code = "uncertain-statement",
          .message = "a run ended during this statement, and varve cannot tell whether it took effect",
          .hint = fmt::format(
              "if all of it did, {}; if none did, or once you have undone that part, set it to ''",
              setting_footprint(kSettled))};
}

// Not an `EngineError`, which the migrator would retry after a lock timeout.
void FileJournal::fail_in_doubt(const EngineError& error, std::string_view footprint) const {
  Diagnostic cause = error.diagnostics().front();
  cause.hint.clear();
  throw Error(std::vector{std::move(cause), doubt(footprint)});
}

Progress FileJournal::so_far() const {
  return {.name = bookmark_->saved.name,
          .statements = position_,
          .digest = digest_,
          .session = executor_.session_sql()};
}

Progress FileJournal::with(std::string_view sql) const {
  Progress progress = so_far();
  ++progress.statements;
  progress.digest = digest_with(digest_, sql);
  return progress;
}

void FileJournal::save(const Progress& progress) {
  executor_.write_journal(bookmark_->ledger.saving(progress));
  executor_.commit();
}

void FileJournal::checkpoint() {
  if (is_kept() && !resuming_ && (committed_ < position_ || unmarked_)) save(so_far());
  executor_.commit();
  committed_ = position_;
  unmarked_.reset();
}

void FileJournal::finish() {
  if (is_kept() && !resuming_ && !unmarked_ && executor_.can_finish_uncommitted()) {
    executor_.write_journal(bookmark_->ledger.saving(so_far()));
  } else {
    checkpoint();
  }
}

void FileJournal::run_alone(std::string_view sql, std::string_view written) {
  committed_ = position_ + 1;
  if (!is_kept()) {
    executor_.run_alone(sql, nullptr);
    return;
  }
  const Progress before = so_far();
  Progress under_way = before;
  const std::string& footprint = under_way.footprint = executor_.footprint(sql);
  const Ledger& ledger = bookmark_->ledger;
  const JournalEntries entries{footprint.empty() ? "" : ledger.saving(under_way),
                               [&] { return ledger.saving(with(written)); }};
  try {
    executor_.run_alone(sql, &entries);
  } catch (const EngineError& error) {
    if (footprint.empty() || error.is(Failure::Cause::connection_lost)) throw;
    if (executor_.failed_cleanly(sql, footprint, error.failure())) {
      save(before);  // Without its footprint, so that a repair by hand is not taken for the statement's work.
    } else if (footprint == kNoFootprint) {
      fail_in_doubt(error, footprint);
    }
    throw;
  }
}

void FileJournal::mark_transaction(std::optional<std::string_view> past) {
  Progress marked = unmarked_.emplace(past ? with(*past) : so_far());
  marked.footprint = kInTransaction;
  save(marked);
}

void FileJournal::note_failure(const EngineError& error, const std::string& session,
                               bool in_own_transaction) {
  if (unmarked_) {
    if (!executor_.rolls_back_cleanly()) fail_in_doubt(error, kInTransaction);
    save(*unmarked_);
  } else if (is_kept() && !in_own_transaction && executor_.keeps_earlier_statements()) {
    Progress earlier = so_far();
    earlier.session = session;
    save(earlier);
  }
}

}  // namespace varve
