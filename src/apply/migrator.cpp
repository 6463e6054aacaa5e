#include "apply/migrator.hpp"

#include <fmt/core.h>

#include "apply/baseline.hpp"
#include "apply/data_checks.hpp"
#include "apply/source.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/session/engine_error.hpp"
#include "engine/session/waiting.hpp"

namespace varve {
namespace {

using std::chrono::milliseconds;
using Outcome = MigratedFile::Outcome;

constexpr std::string_view kLockHolder = "another varve that is changing this database";

/// Others queue behind a statement that waits for a table, so it waits briefly and tries again.
constexpr milliseconds kDefaultLockTimeout{5000};
constexpr int kAttempts = 5;
constexpr milliseconds kFirstPause{250};

constexpr milliseconds kLongestSilence{2000};

/// Files share a transaction, to share its sync, until it has been open for this long.
constexpr milliseconds kLongestBatch{1000};

/// Each schema of a database has a ledger, and so a lock, of its own.
std::string lock_name(const Connection& db, const std::string& schema) {
  const Capabilities& engine = capabilities_of(db.dialect());
  return engine.has_schemas && schema != engine.default_schema ? "varve " + schema : "varve";
}

Connection& writable(Connection& db) {
  if (db.is_read_only()) throw Error(read_only_problem(db));
  return db;
}

std::optional<milliseconds> longest_wait(const MigratorOptions& options) {
  if (!options.waits_for_others) return milliseconds(0);
  return options.lock_timeout ? std::optional(*options.lock_timeout * kAttempts) : std::nullopt;
}

std::string latest_batch(Ledger& ledger) {
  return join(ledger.unfinished(), "", [](const Progress& progress) {
    return is_between_batches(progress.footprint) ? progress.footprint : "";
  });
}

/// The files that are done. It tells of each slow one, of the latest now and then, and of the last one
/// before a failure.
class Report {
 public:
  Report(Observer& observer, std::vector<MigratedFile>& files, std::size_t more)
      : observer_(observer), total_(files.size() + more), files_(files), told_(files.size()) {}
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;
  ~Report() {
    if (files_.size() < total_) tell_latest();
  }

  void add(std::vector<MigratedFile> files) {
    append(files_, std::move(files));
    if (silent_.elapsed() >= kLongestSilence) tell_latest();
  }

 private:
  void tell_latest() {
    if (files_.size() <= told_ || files_.back().outcome == Outcome::gated) return;
    told_ = files_.size();
    silent_ = {};
    observer_.progress(fmt::format("finished {} in {} ({} of {})", files_.back().name,
                                   describe(files_.back().duration), told_, total_));
  }

  Observer& observer_;
  std::size_t total_;
  Stopwatch silent_;
  std::vector<MigratedFile>& files_;
  std::size_t told_;
};

}  // namespace

/// The steps of one transaction.
struct Migrator::Batch {
  std::span<const Step> steps;  ///< Those that it may take.
  std::span<const Work> works;
  Report& report;
  std::size_t taken = 0;
};

Diagnostic read_only_problem(const Connection& db) {
  return {.code = "read-only",
          .message = fmt::format(
              "this {} server takes no writes: it is a standby or a secondary, is set to be read-only, "
              "or is cut off from most of its cluster",
              db.engine()),
          .hint =
              "connect to the primary; or list several hosts in the URL, as in HOST1,HOST2, and varve takes "
              "one that can write"};
}

Migrator::Migrator(Connection& db, Conventions& conventions, Observer& observer, MigratorOptions options)
    : db_(writable(db)),
      conventions_(conventions),
      observer_(observer),
      longest_wait_(longest_wait(options)),
      attempts_(options.waits_for_others ? kAttempts : 1),
      others_(options.excludes_framework ? conventions.exclude_others(db, observer, longest_wait_) : nullptr),
      ledger_(db),
      lock_(lock_name(db, ledger_.schema())),
      executor_(
          db.make_executor({options.lock_timeout.value_or(kDefaultLockTimeout), ledger_.progress_table()})),
      definitions_(db, conventions, std::move(options.overwrite)) {
  if (db_.pooled()) return;
  wait_for_lock(kLockHolder, [this] { return db_.try_lock(lock_); }, longest_wait_, observer_);
  wait_for_lock(
      "another varve that is changing this database, on the node that the table varve_lock names",
      [this] { return db_.try_lock_cluster(); }, longest_wait_, observer_);
}

Migrator::~Migrator() {
  db_.roll_back();
  db_.unlock_cluster();
  db_.unlock(lock_);
}

void Migrator::begin() {
  const auto try_begin = [this] {
    executor_->begin();
    if (!db_.pooled() || (conventions_.try_exclude_in_transaction(db_) && db_.try_lock(lock_))) return true;
    executor_->abandon();
    return false;
  };
  wait_for_lock(kLockHolder, try_begin, longest_wait_, observer_);
}

void Migrator::with_retries(std::string_view what, const std::function<void()>& attempt) {
  milliseconds pause = kFirstPause;
  std::string last_batch;
  for (int count = 1;; ++count, pause *= 2) {
    try {
      const Interruptible interruptible(db_, [this] { return observer_.cancelled(); });
      attempt();
      return;
    } catch (const EngineError& error) {
      const bool retries = error.is(Failure::Cause::lock_timeout) && count < attempts_;
      executor_->abandon(retries ? Executor::Temporaries::keep : Executor::Temporaries::drop);
      db_.require_cluster_lock();
      if (!retries) throw;
      // A statement in batches may meet many writers on its way, so only attempts in vain count.
      if (std::string batch = latest_batch(ledger_); batch != last_batch) {
        last_batch = std::move(batch);
        count = 1;
        pause = kFirstPause;
      }
      observer_.progress(fmt::format("{}: {}; attempt {} of {} follows in {}", what, error.failure().message,
                                     count + 1, kAttempts, describe(pause)));
    } catch (...) {
      executor_->abandon();
      db_.require_cluster_lock();
      throw;
    }
    pause_for(pause, observer_);
  }
}

void Migrator::exclusively(const std::function<void()>& work) {
  with_retries("waiting for the database", [&] {
    if (db_.pooled()) begin();
    db_.keeping_cluster_lock([&] {
      work();
      executor_->commit();
    });
  });
}

void Migrator::edit_ledger(const std::function<void(Ledger&)>& edit) {
  exclusively([&] {
    begin();
    ledger_.create();
    edit(ledger_);
  });
}

void Migrator::require_direct(const Work& work) const {
  if (!work.survey.stepwise || !db_.pooled()) return;
  throw Error(
      {.code = "needs-direct-connection",
       .message = "this file cannot run in one transaction, and behind a pooler no lock outlasts one",
       .hint =
           "connect to PostgreSQL itself; if the pooler is in session mode, add pooler=session to the URL",
       .location = Location{.file = work.file.name}});
}

std::vector<Work> Migrator::survey(std::span<const Step> steps) const {
  std::vector<Work> works;
  works.reserve(steps.size());
  std::size_t held = 0;
  for (const Step& step : steps) {
    stop_if_cancelled(observer_);
    Work& work = works.emplace_back();
    if (!step.runs()) continue;
    work = read_work(db_.dialect(), held < kMostHeldBytes ? with_text_if_short(*step.file) : *step.file);
    require_fit_to_apply(work, ledger_.schema());
    require_direct(work);
    held += work.file.text ? work.file.text->size() : 0;
    if (work.header.author == Author::varve) work.header_to_keep = to_text(work.header);
    // The changes take several times the memory of their file, and no check reads those of a new table.
    if (std::ranges::all_of(work.header.changes, is_one_of<CreateTable>)) work.header.changes = Changes();
  }
  return works;
}

void Migrator::apply(std::span<const Step> steps, std::span<const Work> works,
                     std::vector<MigratedFile>& done) {
  if (steps.empty()) return;
  exclusively([this] {
    const Capabilities& engine = capabilities_of(db_.dialect());
    was_empty_ = engine.transactional_ddl && !engine.locks_whole_database && ledger_.rows().empty();
    // A rollback that changed nothing is given up by going forward.
    for (const Progress& note : ledger_.unfinished()) {
      if (note.name.starts_with(kUndoNote)) ledger_.forget_progress(note.name);
    }
  });
  Report report(observer_, done, steps.size());
  for (std::size_t next = 0; next < steps.size();) {
    stop_if_cancelled(observer_);
    Batch batch{steps.subspan(next), works.subspan(next), report};
    with_retries(steps[next].file->name, [&] { run_batch(batch); });
    next += batch.taken;
  }
}

void Migrator::run_batch(Batch& batch) {
  try {
    fill(batch);
  } catch (const Error& error) {
    const auto* engine = dynamic_cast<const EngineError*>(&error);
    const bool can_go_on = engine == nullptr || engine->is(Failure::Cause::statement);
    // The files before the one that failed are to stay applied, so they run again without it.
    if (can_go_on && batch.taken > 0 && batch.taken < batch.steps.size()) {
      executor_->abandon();
      batch.steps = batch.steps.first(batch.taken);
      fill(batch);
    }
    throw;
  }
}

void Migrator::fill(Batch& batch) {
  batch.taken = 0;
  std::vector<MigratedFile> files;
  unfinished_ = ledger_.unfinished();
  unrecorded_.clear();
  const Stopwatch open;
  for (bool has_room = true; has_room;) {
    const Step& step = batch.steps[batch.taken];
    const Work& work = batch.works[batch.taken];
    try {
      RunOutcome outcome;
      if (auto file = take(step, work, outcome)) files.push_back(std::move(*file));
      const std::size_t next = batch.taken + 1;
      // A substitute for a statement may have done more than create.
      const bool full = !outcome.as_written && !capabilities_of(db_.dialect()).locks_whole_database;
      has_room = next < batch.steps.size() && !full && open.elapsed() < kLongestBatch &&
                 !observer_.cancelled() && may_share(step, work.survey) &&
                 may_share(batch.steps[next], batch.works[next].survey) &&
                 executor_->can_take_another_file(next);
      if (!has_room) {
        ledger_.record(unrecorded_);
        executor_->commit();
      }
    } catch (const Error&) {
      rethrow_in(*step.file);
    }
    ++batch.taken;
  }
  batch.report.add(std::move(files));
}

// A shared transaction holds each file's locks during the next. Where tables are locked one by one, only new
// things in a database that nobody can be using yet are made that way.
bool Migrator::may_share(const Step& step, const Survey& survey) const {
  if (!step.runs()) return true;
  return !survey.stepwise &&
         (capabilities_of(db_.dialect()).locks_whole_database || (was_empty_ && survey.only_creates));
}

std::optional<MigratedFile> Migrator::take(const Step& step, const Work& work, RunOutcome& outcome) {
  const Migration& file = *step.file;
  MigratedFile result{file.name, step.outcome, step.reason, {}, step.waits_for_deploy};
  if (step.outcome == Outcome::gated) return result;
  const Stopwatch running;
  if (db_.pooled()) {
    begin();
    if (ledger_.has(file.name)) return std::nullopt;
  }
  if (step.runs()) {
    // A person's SQL may read the ledger.
    if (work.header.author != Author::varve) ledger_.record(std::exchange(unrecorded_, {}));
    const std::optional<Bookmark> bookmark = bookmark_for(file.name, work.survey);
    const bool untouched = !bookmark || !bookmark->saved.begun();
    if (untouched && work.header.role == Header::Role::baseline && has_baseline(db_, file)) {
      result = {file.name, Outcome::recorded, kBaselineReason};
    } else {
      outcome = run(work, bookmark);
    }
  }
  begin();
  unrecorded_.push_back({&file,
                         result.outcome == Outcome::applied ? Ledger::Entry::ran : Ledger::Entry::not_run,
                         work.header_to_keep});
  if (work.survey.stepwise || find_named(unfinished_, file.name) != nullptr)
    ledger_.forget_progress(file.name);
  result.duration = running.elapsed();
  return result;
}

// A file that was begun stepwise keeps its bookmark even if an edit has made it fit one transaction.
std::optional<Bookmark> Migrator::bookmark_for(const std::string& name, const Survey& survey) {
  if (const Progress* saved = find_named(unfinished_, name)) return Bookmark{ledger_, *saved};
  if (!survey.stepwise) return std::nullopt;
  return Bookmark{ledger_, {.name = name}};
}

RunOutcome Migrator::run(const Work& work, const std::optional<Bookmark>& bookmark) {
  if (!work.survey.stepwise) begin();
  if (work.header.author == Author::varve) {
    const bool resumes = bookmark && bookmark->saved.begun();
    const Header& header = work.header;
    const std::string& name = work.file.name;
    throw_if_any(resumes ? definitions_.check_rest(header, name) : definitions_.check(header, name));
    const DataReport report = resumes ? check_conversions(db_, header, name) : check_data(db_, header, name);
    throw_if_any(report.problems);
    for (const std::string& line : report.unjudged) observer_.detail(line);
  }
  return run_file(work, *executor_, conventions_, observer_, bookmark ? &*bookmark : nullptr);
}

void Migrator::undo(const Migration& script, bool is_last) {
  const Work work = read_work(db_.dialect(), script);
  require_direct(work);
  edit_ledger([&](Ledger& ledger) {
    if (work.survey.stepwise) ledger.keep_note(undo_script(script.name), script.text.value_or(""));
  });
  with_retries(script.name, [&] {
    try {
      if (db_.pooled()) begin();
      if (ledger_.has(script.name)) {
        unfinished_ = ledger_.unfinished();
        run(work, bookmark_for(undo_bookmark(script.name), work.survey));
        begin();
        ledger_.remove(script.name);
        if (is_last) ledger_.forget_progress(kUndoSteps);
      }
      executor_->commit();
    } catch (const Error&) {
      rethrow_in(script);
    }
  });
}

}  // namespace varve
