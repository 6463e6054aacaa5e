#include "apply/file_run.hpp"

#include <fmt/core.h>

#include "apply/batches.hpp"
#include "apply/source.hpp"
#include "base/text.hpp"
#include "engine/rules/rules.hpp"
#include "engine/session/engine_error.hpp"
#include "engine/session/waiting.hpp"

namespace varve {
namespace {

constexpr std::chrono::seconds kReportEvery{5};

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

bool rejects_transaction(const EngineError& error) {
  const Failure& failure = error.failure();
  const auto says = [&](const char* words) { return failure.message.find(words) != std::string::npos; };
  return failure.state == "25001" || failure.state == "2D000" || failure.state == "55P04" ||
         (failure.state.size() < 5 && says("within a transaction")) || says("inside a transaction");
}

class FileRun {
 public:
  FileRun(const Work& work, Executor& executor, Conventions& conventions, Observer& observer,
          const Bookmark* bookmark, const StatementWatcher& watcher)
      : work_(work),
        executor_(executor),
        dialect_(executor.db().dialect()),
        conventions_(conventions),
        observer_(observer),
        watcher_(watcher),
        journal_(work.file.name, executor, observer, bookmark) {}

  RunOutcome run() {
    const Interruptible interruptible(executor_.db(), [this] { return poll(); });
    executor_.start_file(work_.header);
    try {
      for_each_statement(
          dialect_, work_.file, [this](const SourceStatement& statement) { visit(statement); },
          [this](std::string_view rows) { copy(rows); });
      line_ = 0;
      journal_.require_caught_up();
      if (work_.survey.stepwise) journal_.finish();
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
      if (!journal_.has_taken_effect(statement)) take(statement);
      journal_.pass(statement.sql);
    } catch (const Error&) {
      rethrow_at([&](auto offset) {
        return place_in(work_.file.name, statement, substituted_ ? std::nullopt : offset);
      });
    }
  }

  [[nodiscard]] Handling handling(const StatementHead& head) const {
    return rules_of(dialect_).handling_of(head, work_.survey.no_transaction && !in_own_transaction_);
  }

  void take(const SourceStatement& statement) {
    const std::string_view sql = statement.sql;
    substituted_ = false;
    if (executor_.is_for_another_version(sql)) return;
    require_same_quoting(statement);
    if (is_due_to_commit()) checkpoint();
    const StatementHead head = head_of(dialect_, sql);
    switch (const Handling how = handling(head)) {
      case Handling::transactional:
        if (statement.batch() != nullptr) {
          take_in_batches(statement);
        } else if (journal_.is_kept() && !in_own_transaction_ && executor_.outlives_rollback(sql)) {
          take_alone(sql);
        } else {
          executor_.begin();
          watched(statement, [this](std::string_view each) { take_in_transaction(each); });
        }
        break;
      case Handling::alone:
        if (watcher_) checkpoint();
        watched(statement, [this](std::string_view each) { take_alone(each); });
        break;
      case Handling::next_transaction:
        checkpoint();
        executor_.run(sql);
        journal_.leave_unrecorded();  // The setting would apply to the transaction that records it.
        break;
      case Handling::begin:
        if (in_own_transaction_ && capabilities_of(dialect_).begin_commits)
          end_own_transaction(/*keep=*/true);
        begin_own_transaction(head.modes);
        break;
      case Handling::commit:
      case Handling::rollback:
        end_own_transaction(/*keep=*/how == Handling::commit);
        if (head.chains) begin_own_transaction({});
        break;
    }
  }

  /// Otherwise the engine would end a string, and so perhaps a statement, elsewhere than varve did.
  void require_same_quoting(const SourceStatement& statement) const {
    if (statement.backslash_escapes == executor_.db().backslash_escapes()) return;
    if (statement.sql.find("\\'") == std::string_view::npos &&
        statement.sql.find("\\\"") == std::string_view::npos)
      return;
    throw Error({.code = "unknown-quoting",
                 .message = "the file has changed what a backslash means in a way that varve cannot follow",
                 .hint = "make that setting in a plain SET with a literal value, just above this statement"});
  }

  [[nodiscard]] bool is_due_to_commit() const {
    if (!work_.survey.stepwise || in_own_transaction_ || !executor_.can_commit()) return false;
    return ends_transaction_ ||
           journal_.uncommitted() >= (work_.survey.no_transaction ? 1 : executor_.statements_per_commit());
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

  void watched(const SourceStatement& statement, const RunSql& run) {
    if (watcher_) {
      watcher_(statement, run);
    } else {
      run(statement.sql);
    }
  }

  // The last batch commits along with the record that the statement is done.
  void take_in_batches(const SourceStatement& statement) {
    substituted_ = true;
    if (executor_.can_commit()) checkpoint();
    const Interruptible reports_by_itself(executor_.db(), [this] { return observer_.cancelled(); });
    watched(statement, [&](std::string_view /*sql*/) {
      run_in_batches(read_batched(dialect_, statement), executor_, journal_, observer_,
                     fmt::format("{}:{}", work_.file.name, line_));
    });
    ends_transaction_ = true;
    next_report_ = running_.elapsed() + kReportEvery;
  }

  void take_in_transaction(std::string_view sql) {
    if (const std::optional<Substitution> instead = substitution_for(sql)) {
      for (const std::string& each : instead->statements) executor_.run(each);
      return;
    }
    // Taken first, since the executor tracks what a statement sets even if the statement then fails.
    const std::string session = journal_.is_kept() ? executor_.session_sql() : "";
    try {
      executor_.run(sql);
    } catch (const EngineError& error) {
      if (error.is(Failure::Cause::connection_lost)) throw;
      const bool by_itself =
          work_.survey.no_transaction && !in_own_transaction_ && journal_.uncommitted() == 0;
      if (by_itself && rejects_transaction(error)) {
        executor_.roll_back();
        take_alone(sql);
        return;
      }
      journal_.note_failure(error, session, in_own_transaction_);
      if (!rejects_transaction(error) || work_.survey.no_transaction) throw;
      Failure failure = error.failure();
      failure.hint =
          fmt::format("start the file with `{}`, which runs each statement by itself", kNoTransaction);
      throw EngineError(std::move(failure));
    }
  }

  void take_alone(std::string_view sql) {
    has_savepoint_ = false;
    const std::optional<Substitution> instead = substitution_for(sql);
    if (instead && instead->statements.empty()) return;
    checkpoint();
    for (std::size_t i = 0; instead && i + 1 < instead->statements.size(); ++i)
      executor_.run_alone(instead->statements[i], nullptr);
    journal_.run_alone(instead ? instead->statements.back() : sql, sql);
    if (in_own_transaction_ && own_transaction_outlives_rollback()) journal_.mark_transaction(sql);
  }

  void checkpoint() {
    journal_.checkpoint();
    ends_transaction_ = false;
  }

  // The file's own transactions become part of varve's, so that its ledger row commits with them.

  void begin_own_transaction(std::string_view modes) {
    if (in_own_transaction_) return;
    if (work_.survey.stepwise) checkpoint();
    if (own_transaction_outlives_rollback()) journal_.mark_transaction(std::nullopt);
    executor_.begin(modes);
    read_only_ = upper(modes).find("ONLY") != std::string::npos;
    has_savepoint_ = work_.survey.rolls_back;
    if (has_savepoint_) executor_.db().query("SAVEPOINT varve_file");
    in_own_transaction_ = true;
    executor_.set_in_own_transaction(true);
  }

  /// Reads ahead to the end of the file's own transaction.
  bool own_transaction_outlives_rollback() {
    if (!journal_.is_kept() || !executor_.has_tables_without_transactions()) return false;
    bool found = false;
    bool ended = false;
    std::size_t position = 0;
    for_each_statement(dialect_, work_.file, [&](const SourceStatement& statement) {
      if (position++ <= journal_.position() || ended || found) return;
      ended = handling(head_of(dialect_, statement.sql)) != Handling::transactional;
      found = !ended && executor_.outlives_rollback(statement.sql);
    });
    return found;
  }

  void end_own_transaction(bool keep) {
    if (!keep && !has_savepoint_) executor_.db().query("ROLLBACK");
    if (!keep && has_savepoint_) executor_.db().query("ROLLBACK TO SAVEPOINT varve_file");
    if (has_savepoint_) executor_.db().query("RELEASE SAVEPOINT varve_file");
    if (std::exchange(read_only_, false))
      executor_.commit();  // A read-only transaction cannot record its progress.
    has_savepoint_ = false;
    ends_transaction_ = std::exchange(in_own_transaction_, false);
    executor_.set_in_own_transaction(false);
  }

  const Work& work_;
  Executor& executor_;
  Dialect dialect_;
  Conventions& conventions_;
  Observer& observer_;
  const StatementWatcher& watcher_;
  FileJournal journal_;

  std::uint32_t line_ = 0;
  bool in_own_transaction_ = false;
  bool read_only_ = false;
  bool ends_transaction_ =
      false;                    ///< A batch or the file's own transaction has ended, and varve's has yet to.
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

void require_fit_to_apply(const Work& work, const std::string& home_schema) {
  require_written(work.file, work.survey);
  require_ledger_spared(work.file, work.survey, home_schema);
}

RunOutcome run_file(const Work& work, Executor& executor, Conventions& conventions, Observer& observer,
                    const Bookmark* bookmark, const StatementWatcher& watcher) {
  return FileRun(work, executor, conventions, observer, bookmark, watcher).run();
}

void rethrow_in(const Migration& file) {
  rethrow_at([&](auto /*offset*/) { return Location{.file = file.name}; });
}

}  // namespace varve
