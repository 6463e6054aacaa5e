#include "runner/file_run.hpp"

#include <fmt/core.h>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "db/common/engine_error.hpp"
#include "db/common/waiting.hpp"
#include "runner/source.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

constexpr std::chrono::seconds kReportEvery{5};

/// A footprint that a person has set, to say that the statement under way took effect.
constexpr std::string_view kSettled = "done";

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

class FileRun {
 public:
  FileRun(const Work& work, Executor& executor, Conventions& conventions, Observer& observer,
          const Bookmark* bookmark)
      : work_(work),
        executor_(executor),
        conventions_(conventions),
        observer_(observer),
        bookmark_(bookmark),
        resuming_(bookmark != nullptr &&
                  (bookmark->saved.statements > 0 || !bookmark->saved.footprint.empty())) {}

  RunOutcome run() {
    const Interruptible interruptible(executor_.db(), [this] { return poll(); });
    executor_.start_file(work_.header);
    try {
      for_each_statement(
          executor_.db().dialect(), work_.file,
          [this](const SourceStatement& statement) { visit(statement); },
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
      if (!resuming_ || !has_taken_effect(statement.sql)) take(statement.sql);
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
      executor_.recall(sql);
      return true;
    }
    require_same_start();
    resuming_ = false;
    committed_ = position_;
    observer_.progress(fmt::format("{}: going on from line {}", work_.file.name, line_));
    executor_.resume(saved.session);
    const bool done = !saved.footprint.empty() && settle(sql, saved.footprint);
    if (done) executor_.recall(sql);
    return done;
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
    if (footprint == kSettled) return true;
    const Executor::Verdict verdict = executor_.judge(sql, footprint);
    if (verdict != Executor::Verdict::unknown) return verdict == Executor::Verdict::took_effect;
    const std::string doubt = "a run was cut off during this statement, and its table has changed since";
    const std::string answer = lower(trim(
        observer_.ask(fmt::format("{}:{}: {}. Did it take effect? [yes/no]", work_.file.name, line_, doubt))
            .value_or("")));
    if (answer == "yes" || answer == "no") return answer == "yes";
    throw Error(
        {.code = "uncertain-statement",
         .message = doubt,
         .hint = fmt::format("if the table shows its effect, run `UPDATE varve_progress SET footprint = '{}' "
                             "WHERE migration = {}`; if not, set it to ''",
                             kSettled, quote_text(executor_.db().dialect(), bookmark_->saved.name))});
  }

  // Running.

  void take(std::string_view sql) {
    substituted_ = false;
    if (work_.survey.stepwise && !bracketed_ && position_ - committed_ >= executor_.statements_per_commit()) {
      checkpoint();
    }
    switch (handling_of(executor_.db().dialect(), sql)) {
      case Handling::transactional:
        take_in_transaction(sql);
        break;
      case Handling::alone:
        take_alone(sql);
        break;
      case Handling::begin:
        open_bracket();
        break;
      case Handling::commit:
        close_bracket(/*keep=*/true);
        break;
      case Handling::rollback:
        close_bracket(/*keep=*/false);
        break;
    }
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

  void take_in_transaction(std::string_view sql) {
    executor_.begin();
    const std::optional<Substitution> instead = substitution_for(sql);
    if (instead) {
      for (const std::string& each : instead->statements) executor_.run(each);
      return;
    }
    // Before the executor hears of a statement that may fail.
    const std::string session = is_recorded() ? executor_.session_sql() : "";
    try {
      executor_.run(sql);
    } catch (const EngineError& error) {
      if (is_recorded() && !bracketed_ && error.is(Failure::Cause::statement) &&
          executor_.keeps_earlier_statements()) {
        save({.statements = position_, .digest = digest_, .session = session});
      }
      throw;
    }
  }

  void take_alone(std::string_view sql) {
    has_savepoint_ = false;
    const std::optional<Substitution> instead = substitution_for(sql);
    if (instead && instead->statements.empty()) return;
    const std::string_view last = instead ? instead->statements.back() : sql;
    if (instead && instead->statements.size() > 1) {
      checkpoint();
      for (const std::string& each : std::span(instead->statements).first(instead->statements.size() - 1)) {
        executor_.run_alone(each, nullptr);
      }
    }
    if (is_recorded()) {
      run_alone_once(last, digest_with(sql));
    } else {
      executor_.commit();
      executor_.run_alone(last, nullptr);
    }
    committed_ = position_ + 1;
  }

  void run_alone_once(std::string_view sql, const std::string& digest_after) {
    Progress before{.statements = position_,
                    .digest = digest_,
                    .footprint = executor_.footprint(sql),
                    .session = executor_.session_sql()};
    save(before);
    try {
      executor_.run_alone(sql, [&] {
        return saving(
            {.statements = position_ + 1, .digest = digest_after, .session = executor_.session_sql()});
      });
    } catch (const EngineError& error) {
      // Then a person may mend the table by hand without raising doubt.
      const bool answered = error.is(Failure::Cause::statement) || error.is(Failure::Cause::lock_timeout);
      if (answered && executor_.failed_cleanly(sql, std::exchange(before.footprint, ""))) save(before);
      throw;
    }
  }

  // The file's own transactions become part of varve's, so that its ledger row commits with them.

  void open_bracket() {
    if (bracketed_) return;
    if (work_.survey.stepwise) checkpoint();
    executor_.begin();
    has_savepoint_ = work_.survey.rolls_back;
    if (has_savepoint_) executor_.db().query("SAVEPOINT varve_file");
    bracketed_ = true;
    executor_.set_bracketed(true);
  }

  void close_bracket(bool keep) {
    if (!keep && !has_savepoint_) executor_.db().query("ROLLBACK");
    if (!keep && has_savepoint_) executor_.db().query("ROLLBACK TO SAVEPOINT varve_file");
    if (has_savepoint_) executor_.db().query("RELEASE SAVEPOINT varve_file");
    has_savepoint_ = false;
    bracketed_ = false;
    executor_.set_bracketed(false);
  }

  // Progress.

  [[nodiscard]] std::string saving(Progress progress) const {
    progress.name = bookmark_->saved.name;
    return bookmark_->ledger.saving(progress);
  }

  void save(const Progress& progress) {
    executor_.db().query(saving(progress));
    executor_.commit();
  }

  /// Commits the statements so far, together with the record of them.
  void checkpoint() {
    if (is_recorded() && !resuming_ && committed_ < position_) {
      save({.statements = position_, .digest = digest_, .session = executor_.session_sql()});
    }
    executor_.commit();
    committed_ = position_;
  }

  const Work& work_;
  Executor& executor_;
  Conventions& conventions_;
  Observer& observer_;
  const Bookmark* bookmark_;
  bool resuming_;

  std::size_t position_ = 0;   ///< How many statements are behind.
  std::size_t committed_ = 0;  ///< How many of those are committed.
  std::string digest_;
  std::uint32_t line_ = 0;
  bool bracketed_ = false;
  bool has_savepoint_ = false;  ///< A statement that commits by itself destroys it.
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

RunOutcome run_file(const Work& work, Executor& executor, Conventions& conventions, Observer& observer,
                    const Bookmark* bookmark) {
  return FileRun(work, executor, conventions, observer, bookmark).run();
}

void rethrow_in(const Migration& file) {
  rethrow_at([&](auto /*offset*/) { return Location{.file = file.name}; });
}

}  // namespace varve
