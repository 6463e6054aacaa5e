#include "commands/migrating.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "apply/baseline.hpp"
#include "apply/data_checks.hpp"
#include "apply/holdback.hpp"
#include "apply/source.hpp"
#include "apply/territory.hpp"
#include "author/hand_edits.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "commands/rewind.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/connect.hpp"
#include "engine/session/engine_error.hpp"
#include "io/files.hpp"
#include "project/history_store.hpp"
#include "project/packages.hpp"

namespace varve {
namespace {

void warn_if_empty(const Project& project, const History& history) {
  if (!history.application.empty() || !history.packages.empty()) return;
  project.observer().warn(
      as_warning({.code = "no-migrations",
                  .message = fmt::format("there are no migrations in {}", project.migrations_folder()),
                  .hint = "run `varve generate`, or name the project's folder with -C"}));
}

/// What is staged is what runs, so no trouble with the installed packages stops a deploy.
void warn_of_unstaged(const Project& project, const History& history) {
  try {
    const std::vector<PackageFile> files = unstaged_files(project, history);
    if (files.empty()) return;
    project.observer().warn(as_warning(
        {.code = "unstaged-package",
         .message = fmt::format("installed packages have {} that the history lacks: {}",
                                counted(files.size(), "migration"),
                                join(files, ", ", [](const PackageFile& file) { return file.name; })),
         .hint = "run `varve generate` to stage them"}));
  } catch (const Error& error) {
    for (const Diagnostic& problem : error.diagnostics()) project.observer().warn(as_warning(problem));
  }
}

std::vector<Migration> files_to_run(const Agenda& agenda) {
  std::vector<Migration> files;
  for (const Step& step : agenda.steps) {
    if (step.runs()) files.push_back(*step.file);
  }
  return files;
}

bool changes_ledger(const Agenda& agenda) {
  return !agenda.checksums_to_store.empty() || std::ranges::any_of(agenda.steps, [](const Step& step) {
    return step.outcome != MigratedFile::Outcome::gated;
  });
}

/// What a dry run finds is only a warning after a pending file, named by `unknown`, that may put it right.
void sort_by_certainty(std::vector<Diagnostic> found, const std::string& unknown,
                       std::vector<Diagnostic>& errors, Observer& observer) {
  if (unknown.empty()) append(errors, std::exchange(found, {}));
  for (Diagnostic& problem : found) {
    problem.message.insert(std::min(problem.message.find('\n'), problem.message.size()),
                           fmt::format(" (unless {} mends that first)", unknown));
    observer.warn(as_warning(std::move(problem)));
  }
}

/// Each file is checked just before it runs, so looking ahead serves only the files after the first.
bool has_later_expectations(std::span<const Work> works) {
  return works.size() > 1 && std::ranges::any_of(works.subspan(1), [](const Work& work) {
           return work.header.expectations.has_value();
         });
}

}  // namespace

std::optional<std::string> ask(const Project& project, std::string_view question) {
  const std::optional<std::string> answer =
      project.is_unattended() ? std::nullopt : project.observer().ask(question);
  if (!answer) return std::nullopt;
  return std::string(trim(*answer));
}

std::shared_ptr<const History> history_to_apply(const Project& project) {
  auto history = std::make_shared<const History>(read_history(project));
  warn_if_empty(project, *history);
  warn_of_unstaged(project, *history);
  return history;
}

Migrating::Migrating(const Project& project, MigrateOptions options)
    : Migrating(project, std::move(options), history_to_apply(project), {}) {}

Migrating::Migrating(const Project& project, MigrateOptions options, std::shared_ptr<const History> history,
                     MigratorOptions manners, std::unique_ptr<Connection> spare)
    : project_(project),
      observer_(project.observer()),
      options_(std::move(options)),
      fills_(parse_fills(project.dialect(), options_.fill)),
      shared_history_(std::move(history)),
      history_(*shared_history_),
      manners_(std::move(manners)),
      target_(project.target()),
      conventions_(project.conventions(Project::Features::as_configured, options_.auth
                                                                             ? Project::AuthTables::made
                                                                             : Project::AuthTables::skipped)),
      db_(spare && spare->turn_to_schema(target_.schema) ? std::move(spare) : connect_if_exists(target_)),
      result_{.database = relative_to(project.root(), describe(target_))} {
  if (options_.rewind && project.is_production()) {
    throw Error({.code = "rewind-in-production",
                 .message = "--rewind is for databases in development, and this environment is production",
                 .hint = "deploy the checkout that has those files, and undo them with a new migration"});
  }
  manners_.lock_timeout = options_.lock_timeout;
  manners_.overwrite = options_.overwrite;
  if (db_) settle_home_schema(*db_, history_);
}

std::vector<std::string> Migrating::tables() {
  return db_ ? territory_of(*db_, history_).tables : std::vector<std::string>();
}

Agenda Migrating::agenda_for(const Past& past) {
  if (!past.rows.empty()) last_at_start_ = std::ranges::max_element(past.rows, {}, &LedgerRow::name)->name;
  Holdback holdback(target_.dialect, history_);
  Agenda agenda = plan_agenda(
      history_, past.rows,
      {.to = options_.to,
       .strict_order = options_.strict_order,
       .unfinished = past.unfinished,
       .gate = [this](const Migration& file) { return conventions_->gate(file); },
       .holdback =
           [&](const Migration& file) {
             return options_.before_deploy ? holdback.reason_for(file) : std::nullopt;
           },
       .may_be_late = [this](const Migration& file) { return is_for_after_deploy(target_.dialect, file); },
       .kept_header = [&past](const LedgerRow& row) { return past.ledger->kept_header(row); },
       .header = [](const Migration& file) { return read_header(file); },
       .may_be_ahead = project_.is_production()});
  project_.check_dialect(files_to_run(agenda));
  return agenda;
}

std::string Migrating::last_file() const {
  std::string last = last_at_start_;
  for (const MigratedFile& file : result_.files) {
    if (!options_.dry_run && file.outcome != MigratedFile::Outcome::gated) last = std::max(last, file.name);
  }
  return last;
}

Agenda Migrating::plan(const Past& past) {
  Agenda agenda = agenda_for(past);
  if (!target_.schema.empty()) refuse_fixed_search_path(target_.dialect, files_to_run(agenda));
  for (const Diagnostic& warning : agenda.warnings) observer_.warn(warning);
  overtaken_by_ = agenda.overtaken_by;
  return agenda;
}

// Loading a large schema is most of an idle run on SQLite, and the ledger is at its start.
bool Migrating::ledger_shows_nothing_to_do() {
  if (!db_) return false;
  try {
    const std::unique_ptr<Connection> db = open_ledger_only(target_);
    if (!db) return false;
    Ledger ledger(*db);
    const Past past = Past::in(ledger);
    const Agenda agenda = agenda_for(past);
    return !past.rows.empty() && past.unfinished.empty() && !changes_ledger(agenda) &&
           std::ranges::none_of(agenda.steps, &Step::waits_for_deploy) && agenda.warnings.empty() &&
           conventions_->is_settled(*db);
  } catch (const Error&) {
    return false;  // The full run meets the same cause, if it is a real one.
  }
}

// An application may well run `migrate` as it starts, wherever it is connected.
bool Migrating::is_up_to_date_replica() {
  if (!db_ || options_.rewind || !db_->is_read_only()) return false;
  try {
    Ledger ledger(*db_);
    if (changes_ledger(plan(Past::in(ledger)))) return false;
  } catch (const EngineError&) {
    return false;  // A node that is cut off may refuse to be read.
  }
  observer_.warn(as_warning(read_only_problem(*db_)));
  return true;
}

MigrateResult Migrating::preview(Start start) {
  const bool may_create = options_.create_database || project_.create_database() == CreateDatabase::always;
  if (!db_ && capabilities_of(target_.dialect).has_server && !may_create) fail_for_missing_database(target_);
  const bool has_past = db_ && start == Start::as_it_is;
  Past past;
  std::optional<Ledger> ledger;
  if (has_past) past = Past::in(ledger.emplace(*db_));
  if (ledger && options_.rewind) {
    Reversing strays = reversing();
    past.rows = choose_strays(strays, *ledger, history_);
    result_.rewound = strays.preview(*ledger).files;
  }
  Agenda agenda = plan(past);
  const std::string home_schema = db_ ? db_->home_schema() : "public";
  for (const Migration& file : files_to_run(agenda))
    require_fit_to_apply(read_work(target_.dialect, file), home_schema);
  if (has_past && result_.rewound.empty()) {
    const Interruptible interruptible(*db_, [this] { return observer_.cancelled(); });
    record_baselines(agenda.steps, past);
    check_definitions_ahead(agenda.steps, past);
    check_data_ahead(agenda.steps, past);
  }
  for (const Step& step : agenda.steps)
    result_.files.push_back({step.file->name, step.outcome, step.reason, {}, step.waits_for_deploy});
  return result_;
}

void Migrating::record_baselines(std::vector<Step>& steps, const Past& past) {
  for (Step& step : steps) {
    if (step.runs() && !past.has_begun(*step.file) &&
        read_header(*step.file).role == Header::Role::baseline && has_baseline(*db_, *step.file))
      step = {step.file, MigratedFile::Outcome::recorded, kBaselineReason};
  }
}

// Past a file whose header does not tell all that it does, a dry run only warns, and a real one leaves each
// file to the check that comes just before it.
void Migrating::check_definitions_ahead(std::span<const Step> steps, const Past& past) {
  const DefinitionChecker checker(*db_, *conventions_, options_.overwrite);
  std::vector<Diagnostic> problems;
  Changes ahead;
  std::string unknown;
  for (const Step& step : steps) {
    if (!step.runs()) continue;
    const Migration& file = *step.file;
    Header header = read_header(file);
    const bool lists_changes = header.author == Author::varve && header.role == Header::Role::changes;
    if (!options_.dry_run && (!lists_changes || !unknown.empty())) break;
    if (options_.dry_run || header.expectations) {
      sort_by_certainty(past.has_begun(file) ? checker.check_rest(header, file.name)
                                             : checker.check(header, file.name, ahead),
                        unknown, problems, observer_);
    }
    if (!lists_changes || past.has_begun(file) || is_edited(target_.dialect, file)) unknown = file.name;
    append(ahead, std::move(header.changes));
  }
  throw_if_any(std::move(problems));
}

void Migrating::check_data_ahead(std::span<const Step> steps, const Past& past) {
  std::vector<Diagnostic> problems;
  Changes ahead;
  std::string unknown;  // The latest pending file that may change rows in ways that no header tells.
  for (const Step& step : steps) {
    if (!step.runs()) continue;
    Header header = read_header(*step.file);
    if (header.author != Author::varve || past.has_begun(*step.file)) {
      unknown = step.file->name;
    } else {
      apply_fills(fills_, header.changes);
      DataReport report = check_data(*db_, header, step.file->name, ahead);
      for (const std::string& line : report.unjudged) observer_.progress(line);
      sort_by_certainty(std::move(report.problems), unknown, problems, observer_);
      append(ahead, std::move(header.changes));
    }
  }
  throw_if_any(std::move(problems));
}

Reversing Migrating::reversing() const {
  return {project_,
          *db_,
          *conventions_,
          {.force = options_.force, .overwrite = options_.overwrite, .fill = options_.fill}};
}

/// False if a person was asked and said no.
bool Migrating::rewind(Migrator& migrator) {
  Reversing strays = reversing();
  choose_strays(strays, migrator.ledger(), history_);
  RollbackResult rewound = strays.run(migrator);
  result_.rewound = std::move(rewound.files);
  return !rewound.declined;
}

bool Migrating::open_missing_database() {
  if (capabilities_of(target_.dialect).has_server) {
    const CreateDatabase policy = project_.create_database();
    if (policy == CreateDatabase::never) {
      throw Error({.code = "no-database",
                   .message = fmt::format("the database {} does not exist", database()),
                   .hint = "create it by other means, since DB_CREATE_DATABASE forbids varve to"});
    }
    if (policy == CreateDatabase::ask && !options_.create_database) {
      const auto answer =
          ask(project_, fmt::format("The database {} does not exist. Create it? [y/N]", database()));
      if (!answer) fail_for_missing_database(target_);
      if (!is_yes(*answer)) return false;
    }
    const auto server = connect_to_server(target_);
    if (server->is_read_only()) throw Error(read_only_problem(*server));
    server->create_database(target_.database, std::nullopt);
    result_.created_database = true;
  }
  db_ = connect(target_);
  settle_home_schema(*db_, history_);
  return true;
}

bool Migrating::confirmed(const Agenda& agenda) {
  const auto count = static_cast<std::size_t>(std::ranges::count_if(agenda.steps, &Step::runs));
  if (count == 0 || options_.force || !project_.confirms_migrate()) return true;
  const auto answer =
      ask(project_, fmt::format("Apply {} to {}? [y/N]", counted(count, "migration"), database()));
  return !answer || is_yes(*answer);
}

MigrateResult Migrating::run(Start start) {
  if (start == Start::as_it_is && ledger_shows_nothing_to_do()) return result_;
  try {
    return options_.dry_run ? preview(start) : perform(start);
  } catch (const Error& error) {
    // What an overtaken file finds is most likely the work of a later one, which the history has already.
    std::vector<Diagnostic> problems = error.diagnostics();
    for (Diagnostic& problem : problems) {
      const std::string file = problem.location.value_or(Location()).file;
      const std::string* later = find_in(overtaken_by_, file);
      if (later == nullptr || problem.code != "unexpected-definition") continue;
      problem.hint = fmt::format("a later file may have done this: {}. If it was done by hand, {}",
                                 way_back_in_order(file, *later), problem.hint);
    }
    if (problems == error.diagnostics()) throw;
    throw Error(std::move(problems));
  }
}

MigrateResult Migrating::perform(Start start) {
  if (start == Start::as_it_is && is_up_to_date_replica()) return result_;
  // What can be refused without a database is refused before one is made.
  std::optional<Agenda> whole;
  if (!db_ || start == Start::from_nothing) whole = plan({});
  result_.declined = !db_ && !open_missing_database();
  if (result_.declined) return result_;

  Migrator migrator(*db_, *conventions_, observer_, manners_);
  result_.declined = options_.rewind && !rewind(migrator);
  if (result_.declined) return result_;
  Past past;
  if (start == Start::as_it_is) migrator.exclusively([&] { past = Past::in(migrator.ledger()); });
  const Agenda agenda = whole && past.rows.empty() ? std::move(*whole) : plan(past);
  const std::vector<Work> works = migrator.survey(agenda.steps);
  if (!past.rows.empty() && has_later_expectations(works))
    migrator.exclusively([&] { check_definitions_ahead(agenda.steps, past); });
  result_.declined = !confirmed(agenda);
  if (result_.declined) return result_;

  if (start == Start::from_nothing) migrator.exclusively([this] { territory_of(*db_, history_).clear(); });
  if (past.rows.empty() || changes_ledger(agenda)) {
    migrator.edit_ledger([&](Ledger& rows) { rows.store_checksums(agenda.checksums_to_store); });
  }
  apply(migrator, agenda, works);
  return result_;
}

std::string Migrating::render_filled(const Work& work, const Changes& changes) {
  if (is_edited(target_.dialect, work.file)) {
    throw Error({.code = "bad-option",
                 .message = "--fill would run other SQL in place of this file, which has been edited by hand",
                 .hint = "give the rows their value in the file itself",
                 .location = Location{.file = work.file.name}});
  }
  throw_if_any(DefinitionChecker(*db_, *conventions_, options_.overwrite).check(work.header, work.file.name));
  Schema live = db_->introspect();
  return render_for(target_.dialect, changes, work.header.declared_enums, live).sql;
}

// A half-changed schema could not give the same SQL again, so the journal keeps it until the file is done.
void Migrating::apply_filled(Migrator& migrator, const Step& step, const Work& work, const std::string& sql) {
  const std::string note = filled_script(work.file.name);
  Work filled = read_work(target_.dialect, {.name = work.file.name, .text = sql});
  filled.header_to_keep = work.header_to_keep;
  migrator.edit_ledger([&](Ledger& ledger) { ledger.keep_note(note, sql); });
  migrator.apply({&step, 1}, {&filled, 1}, result_.files);
  migrator.edit_ledger([&](Ledger& ledger) { ledger.forget_progress(note); });
}

void Migrating::apply(Migrator& migrator, const Agenda& agenda, std::span<const Work> works) {
  const bool has_framework = !project_.profile().empty();
  if (has_framework)
    migrator.exclusively([this] { conventions_->before_history(*db_, history_.in_order()); });
  const std::span<const Step> steps = agenda.steps;
  const std::vector<Progress> unfinished = migrator.ledger().unfinished();
  std::size_t next = 0;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const std::string& name = steps[i].file->name;
    const Progress* begun =
        find_begun(unfinished, name) != nullptr ? find_named(unfinished, filled_script(name)) : nullptr;
    Changes changes =
        fills_.empty() || find_begun(unfinished, name) != nullptr ? Changes() : works[i].header.changes;
    if (begun == nullptr && !apply_fills(fills_, changes)) continue;
    migrator.apply(steps.subspan(next, i - next), works.subspan(next, i - next), result_.files);
    apply_filled(migrator, steps[i], works[i],
                 begun != nullptr ? with_corrected_fills(target_.dialect, fills_, begun->session, name).sql
                                  : render_filled(works[i], changes));
    next = i + 1;
  }
  migrator.apply(steps.subspan(next), works.subspan(next), result_.files);
  // The files that are still pending may make the same tables in their own shape.
  if (has_framework && agenda.reaches_end)
    migrator.exclusively([this] { conventions_->after_history(*db_); });
}

}  // namespace varve
