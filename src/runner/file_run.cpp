#include "runner/file_run.hpp"

#include <fmt/core.h>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "db/common/engine_error.hpp"
#include "db/common/waiting.hpp"
#include "runner/handling.hpp"
#include "runner/source.hpp"
#include "runner/temporaries.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

constexpr std::chrono::seconds kReportEvery{5};

/// A footprint that a person has set, to say that the statement under way took effect.
constexpr std::string_view kSettled = "done";
/// The footprint of a file's own transaction that writes to a table without transactions.
constexpr std::string_view kInTransaction = "transaction";

Location place_of(const Migration& file, const SourceStatement& statement,
                  std::optional<std::size_t> offset) {
  Location place = locate(file.name, statement.sql, offset.value_or(0), offset.value_or(0));
  place.line += statement.line - 1;
  if (!offset) place.column = 0;
  return place;
}

/// Throws the error that is being handled again, at the place that `where` gives for its offset.
template <class Where>
[[noreturn]] void rethrow_at(Where where) {
  try {
    throw;
  } catch (const EngineError& error) {
    if (error.diagnostics().front().location) throw;
    throw EngineError(error.failure(), where(error.failure().offset));
  } catch (const Error& error) {
    std::vector<Diagnostic> problems = error.diagnostics();
    for (Diagnostic& problem : problems) {
      if (!problem.location) problem.location = where(std::nullopt);
    }
    throw Error(std::move(problems));
  }
}

/// Whether the session lives, and the engine has said how the statement ended.
bool is_answered(const EngineError& error) { return !error.is(Failure::Cause::connection_lost); }

bool rejects_transaction(const EngineError& error) {
  const Failure& failure = error.failure();
  const auto says = [&](const char* words) { return failure.message.find(words) != std::string::npos; };
  return failure.state == "25001" || failure.state == "2D000" || failure.state == "55P04" ||
         (failure.state.size() < 5 && says("within a transaction")) || says("inside a transaction");
}

class FileRun {
 public:
  FileRun(const Work& work, Executor& executor, Conventions& conventions, Observer& observer,
          const Bookmark* bookmark)
      : work_(work),
        executor_(executor),
        dialect_(executor.db().dialect()),
        conventions_(conventions),
        observer_(observer),
        bookmark_(bookmark),
        resuming_(bookmark != nullptr && bookmark->saved.begun()),
        temporaries_(executor) {}

  RunOutcome run() {
    const Interruptible interruptible(executor_.db(), [this] { return poll(); });
    executor_.start_file(work_.header);
    try {
      for_each_statement(
          dialect_, work_.file, [this](const SourceStatement& statement) { visit(statement); },
          [this](std::string_view rows) { copy(rows); });
      line_ = 0;
      if (resuming_) require_same_start();
      if (work_.survey.stepwise) checkpoint();
      executor_.finish_file();
    } catch (const Error&) {
      rethrow_at([this](auto /*offset*/) { return Location{.file = work_.file.name, .line = line_}; });
    }
    return outcome_;
  }

 private:
  bool poll() {
    if (running_.elapsed() >= next_report_) {
      observer_.progress(
          fmt::format("{}: at line {} after {}", work_.file.name, line_, describe(running_.elapsed())));
      next_report_ += kReportEvery;
    }
    return observer_.cancelled();
  }

  void copy(std::string_view rows) {
    if (poll()) stop_if_cancelled(observer_);
    executor_.copy_rows(rows);
  }

  void visit(const SourceStatement& statement) {
    line_ = statement.line;
    try {
      if (poll()) stop_if_cancelled(observer_);
      if (!resuming_ || !has_taken_effect(statement.sql)) take(statement);
      if (is_recorded()) digest_ = digest_with(statement.sql);
      ++position_;
    } catch (const Error&) {
      rethrow_at(
          [&](auto offset) { return place_of(work_.file, statement, substituted_ ? std::nullopt : offset); });
    }
  }

  [[nodiscard]] bool is_recorded() const { return bookmark_ != nullptr; }
  [[nodiscard]] std::string digest_with(std::string_view sql) const {
    return Sha256().add(digest_).add(sql).finish();
  }

  // Resuming.

  bool has_taken_effect(std::string_view sql) {
    const Progress& saved = bookmark_->saved;
    if (position_ < saved.statements) {
      recall(sql);
      return true;
    }
    require_same_start();
    resuming_ = false;
    committed_ = position_;
    observer_.progress(fmt::format("{}: going on from line {}", work_.file.name, line_));
    executor_.resume(saved.session);
    const bool done = !saved.footprint.empty() && settle(sql, saved.footprint);
    if (done) recall(sql);
    temporaries_.find_lost();
    return done;
  }

  void recall(std::string_view sql) {
    if (executor_.passes_over(sql)) return;
    executor_.recall(sql);
    temporaries_.recall(sql);
  }

  void require_same_start() const {
    const Progress& saved = bookmark_->saved;
    if (position_ == saved.statements && digest_ == saved.digest) return;
    throw Error(
        {.code = "changed-while-unfinished",
         .message = fmt::format("an earlier run applied the first {} of this file, and that part has changed",
                                counted(saved.statements, "statement")),
         .hint = "restore that part; only the statements after it may be edited",
         .location = Location{.file = work_.file.name}});
  }

  /// Whether the statement that was under way took effect.
  bool settle(std::string_view sql, const std::string& footprint) {
    if (footprint == kInTransaction) throw Error(doubt(footprint));
    if (footprint == kSettled) return true;
    const Executor::Verdict verdict =
        footprint == kNoFootprint ? Executor::Verdict::unknown : executor_.judge(sql, footprint);
    if (verdict != Executor::Verdict::unknown) return verdict == Executor::Verdict::took_effect;
    const Diagnostic problem = doubt(footprint);
    const std::string question =
        fmt::format("{}:{}: {}. Did it take effect? [yes/no]", work_.file.name, line_, problem.message);
    const std::string answer = lower(trim(observer_.ask(question).value_or("")));
    if (answer == "yes" || answer == "no") return answer == "yes";
    throw Error(problem);
  }

  [[nodiscard]] Diagnostic doubt(std::string_view footprint) const {
    const auto setting = [this](std::string_view value) {
      return fmt::format("run `UPDATE {} SET footprint = '{}' WHERE migration = {}`", kProgressTable, value,
                         quote_text(dialect_, bookmark_->saved.name));
    };
    if (footprint == kInTransaction) {
      return {.code = "uncertain-statement",
              .message =
                  "a run ended within this transaction, and tables without transactions, such as "
                  "MyISAM's, keep what it wrote",
              .hint = "undo that by hand, and then " + setting("")};
    }
    return {.code = "uncertain-statement",
            .message = "a run ended during this statement, and varve cannot tell whether it took effect",
            .hint = fmt::format(
                "if all of it did, {}; if none did, or once you have undone that part, set it to ''",
                setting(kSettled))};
  }

  // Running.

  [[nodiscard]] Handling handling(std::string_view sql) const {
    return handling_of(dialect_, sql, work_.survey.no_transaction && !bracketed_);
  }

  void take(const SourceStatement& statement) {
    const std::string_view sql = statement.sql;
    substituted_ = false;
    if (executor_.passes_over(sql)) return;
    require_same_quoting(statement);
    temporaries_.require_for(sql);
    if (is_due_to_commit()) checkpoint();
    switch (handling(sql)) {
      case Handling::transactional:
        if (is_recorded() && !bracketed_ && executor_.outlives_rollback(sql)) {
          take_alone(sql, substitution_for(sql));
        } else {
          executor_.begin();
          take_in_transaction(sql, substitution_for(sql));
        }
        break;
      case Handling::alone:
        take_alone(sql, substitution_for(sql));
        break;
      case Handling::next_transaction:
        checkpoint();
        executor_.run(sql);
        committed_ = position_ + 1;  // Recording it would use it up.
        break;
      case Handling::begin:
        open_bracket(transaction_modes(dialect_, sql));
        break;
      case Handling::commit:
        close_bracket(/*keep=*/true);
        break;
      case Handling::rollback:
        close_bracket(/*keep=*/false);
        break;
    }
  }

  /// Otherwise the engine would end a string, and so perhaps a statement, elsewhere than varve did.
  void require_same_quoting(const SourceStatement& statement) const {
    if (statement.backslash_escapes == executor_.backslash_escapes()) return;
    if (statement.sql.find("\\'") == std::string_view::npos &&
        statement.sql.find("\\\"") == std::string_view::npos)
      return;
    throw Error({.code = "unknown-quoting",
                 .message = "the file has changed what a backslash means in a way that varve cannot follow",
                 .hint = "make that setting in a plain SET with a literal value, just above this statement"});
  }

  [[nodiscard]] bool is_due_to_commit() const {
    if (!work_.survey.stepwise || bracketed_ || !executor_.can_commit()) return false;
    return ends_transaction_ ||
           position_ - committed_ >= (work_.survey.no_transaction ? 1 : executor_.statements_per_commit());
  }

  std::optional<Substitution> substitution_for(std::string_view sql) {
    std::optional<Substitution> instead = conventions_.substitute(executor_.db(), work_.header, sql);
    if (!instead) return std::nullopt;
    substituted_ = true;
    outcome_.as_written = false;
    observer_.detail(fmt::format("{}:{}: {}: {}", work_.file.name, line_,
                                 instead->statements.empty() ? "skipped" : "adapted", instead->reason));
    return instead;
  }

  void take_in_transaction(std::string_view sql, const std::optional<Substitution>& instead) {
    if (instead) {
      for (const std::string& each : instead->statements) executor_.run(each);
      return;
    }
    // Before the executor hears of a statement that may fail.
    const std::string session = is_recorded() ? executor_.session_sql() : "";
    try {
      executor_.run(sql);
    } catch (const EngineError& error) {
      if (!is_answered(error)) throw;
      const bool by_itself = work_.survey.no_transaction && !bracketed_ && committed_ == position_;
      if (!by_itself || !rejects_transaction(error)) fail_in_transaction(error, session);
      executor_.roll_back();
      take_alone(sql, std::nullopt);
    }
  }

  [[noreturn]] void fail_in_transaction(const EngineError& error, const std::string& session) {
    if (unmarked_) {
      if (!executor_.rolls_back_cleanly()) fail_in_doubt(error, kInTransaction);
      save(*unmarked_);
    } else if (is_recorded() && !bracketed_ && executor_.keeps_earlier_statements()) {
      save({.statements = position_, .digest = digest_, .session = session});
    }
    Failure failure = error.failure();
    if (rejects_transaction(error) && !work_.survey.no_transaction)
      failure.hint =
          fmt::format("start the file with `{}`, which runs each statement by itself", kNoTransaction);
    throw EngineError(std::move(failure));
  }

  /// As a plain `Error`, which nobody tries again.
  [[noreturn]] void fail_in_doubt(const EngineError& error, std::string_view footprint) const {
    Diagnostic cause = error.diagnostics().front();
    cause.hint.clear();
    throw Error(std::vector{std::move(cause), doubt(footprint)});
  }

  void take_alone(std::string_view sql, const std::optional<Substitution>& instead) {
    has_savepoint_ = false;
    if (instead && instead->statements.empty()) return;
    checkpoint();
    const std::string_view last = instead ? instead->statements.back() : sql;
    for (std::size_t i = 0; instead && i + 1 < instead->statements.size(); ++i)
      executor_.run_alone(instead->statements[i], nullptr);
    if (is_recorded()) {
      run_alone_once(last, digest_with(sql));
    } else {
      executor_.run_alone(last, nullptr);
    }
    committed_ = position_ + 1;
    if (bracketed_) mark_bracket({.statements = position_ + 1, .digest = digest_with(sql)});
  }

  void run_alone_once(std::string_view sql, const std::string& digest_after) {
    const std::string footprint = executor_.footprint(sql);
    Progress before{.statements = position_,
                    .digest = digest_,
                    .footprint = footprint,
                    .session = executor_.session_sql()};
    const JournalEntries entries{
        footprint.empty() ? "" : saving(before), [&] {
          return saving(
              {.statements = position_ + 1, .digest = digest_after, .session = executor_.session_sql()});
        }};
    try {
      executor_.run_alone(sql, &entries);
    } catch (const EngineError& error) {
      if (footprint.empty() || !is_answered(error)) throw;
      if (executor_.failed_cleanly(sql, footprint, error.failure())) {
        before.footprint.clear();  // Then a person may mend the table by hand without raising doubt.
        save(before);
      } else if (footprint == kNoFootprint) {
        fail_in_doubt(error, footprint);
      }
      throw;
    }
  }

  // The file's own transactions become part of varve's, so that its ledger row commits with them.

  void open_bracket(std::string_view modes) {
    if (bracketed_) return;
    if (work_.survey.stepwise) checkpoint();
    mark_bracket({.statements = position_, .digest = digest_});
    executor_.begin(modes);
    read_only_ = upper(modes).find("ONLY") != std::string::npos;
    has_savepoint_ = work_.survey.rolls_back;
    if (has_savepoint_) executor_.db().query("SAVEPOINT varve_file");
    bracketed_ = true;
    executor_.set_bracketed(true);
  }

  /// Records that a transaction is under way whose rollback may leave something behind.
  void mark_bracket(Progress start) {
    if (!is_recorded() || !executor_.has_tables_without_transactions() || !brackets_outlive_rollback())
      return;
    start.session = executor_.session_sql();
    unmarked_ = start;
    start.footprint = kInTransaction;
    save(start);
  }

  /// Reads ahead to the end of the file's transaction.
  bool brackets_outlive_rollback() {
    bool found = false;
    bool ended = false;
    std::size_t position = 0;
    for_each_statement(dialect_, work_.file, [&](const SourceStatement& statement) {
      if (position++ <= position_ || ended || found) return;
      ended = handling(statement.sql) != Handling::transactional;
      found = !ended && executor_.outlives_rollback(statement.sql);
    });
    return found;
  }

  void close_bracket(bool keep) {
    if (!keep && !has_savepoint_) executor_.db().query("ROLLBACK");
    if (!keep && has_savepoint_) executor_.db().query("ROLLBACK TO SAVEPOINT varve_file");
    if (has_savepoint_) executor_.db().query("RELEASE SAVEPOINT varve_file");
    if (std::exchange(read_only_, false)) executor_.commit();  // It could not hold the record of itself.
    has_savepoint_ = false;
    ends_transaction_ = std::exchange(bracketed_, false);
    executor_.set_bracketed(false);
  }

  // Progress.

  [[nodiscard]] std::string saving(Progress progress) const {
    progress.name = bookmark_->saved.name;
    return bookmark_->ledger.saving(progress);
  }

  void save(const Progress& progress) {
    executor_.write_journal(saving(progress));
    executor_.commit();
  }

  /// Commits the statements so far, together with the record of them.
  void checkpoint() {
    if (is_recorded() && !resuming_ && (committed_ < position_ || unmarked_)) {
      save({.statements = position_, .digest = digest_, .session = executor_.session_sql()});
    }
    executor_.commit();
    committed_ = position_;
    ends_transaction_ = false;
    unmarked_.reset();
  }

  const Work& work_;
  Executor& executor_;
  Dialect dialect_;
  Conventions& conventions_;
  Observer& observer_;
  const Bookmark* bookmark_;
  bool resuming_;
  TemporaryObjects temporaries_;

  std::size_t position_ = 0;   ///< How many statements are behind.
  std::size_t committed_ = 0;  ///< How many of those are committed.
  std::string digest_;
  std::uint32_t line_ = 0;
  bool bracketed_ = false;
  bool read_only_ = false;
  bool ends_transaction_ = false;     ///< The file's own transaction has ended, and varve's has yet to.
  bool has_savepoint_ = false;        ///< A statement that commits by itself destroys it.
  std::optional<Progress> unmarked_;  ///< While `mark_bracket`'s record stands: the same without its doubt.
  bool substituted_ = false;
  RunOutcome outcome_;

  Stopwatch running_;
  std::chrono::milliseconds next_report_ = kReportEvery;
};

}  // namespace

Work read_work(Dialect dialect, Migration file) {
  Header header = read_header(file);
  const Survey survey = survey_of(dialect, file);
  return {std::move(file), std::move(header), survey};
}

void require_fit_to_apply(const Work& work, const std::string& home_schema) {
  require_written(work.file, work.survey);
  require_ledger_spared(work.file, work.survey, home_schema);
}

RunOutcome run_file(const Work& work, Executor& executor, Conventions& conventions, Observer& observer,
                    const Bookmark* bookmark) {
  return FileRun(work, executor, conventions, observer, bookmark).run();
}

void rethrow_in(const Migration& file) {
  rethrow_at([&](auto /*offset*/) { return Location{.file = file.name}; });
}

}  // namespace varve
