#include "commands/status.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "apply/agenda.hpp"
#include "apply/holdback.hpp"
#include "apply/migrator.hpp"
#include "apply/territory.hpp"
#include "audit/drift.hpp"
#include "audit/file_states.hpp"
#include "audit/orphans.hpp"
#include "audit/timeline.hpp"
#include "author/rehearsal.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/connect.hpp"
#include "engine/session/engine_error.hpp"
#include "io/files.hpp"
#include "project/history_store.hpp"
#include "project/packages.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

bool is_to_run(const FileStatus& file) {
  return file.state == FileState::pending || file.state == FileState::unverifiable;
}

/// One look at a database, which changes nothing. A null `db` is one that does not exist yet.
class Audit {
 public:
  Audit(const Project& project, const History& history, Conventions& conventions, Connection* db)
      : project_(project), history_(history), conventions_(conventions), db_(db) {
    if (db_ != nullptr) {
      Ledger ledger(*db_);
      ledger_ = ledger.rows();
      unfinished_ = ledger.unfinished();
      live_ = db_->introspect();
    }
    for (const LedgerRow& row : ledger_) rows_[row.name] = &row;
    timeline_ = timeline_of(history_, ledger_);
    inventory_ = take_inventory(project_.dialect(), timeline_.files);
  }

  StatusResult report() {
    result_ = {.dialect = std::string(name_of(project_.dialect())),
               .folder = relative_to(project_.root(), project_.migrations_folder()),
               .recorded_count = ledger_.size()};
    Evidence evidence{.live = addresses_in(project_.dialect(), live_),
                      .is_held_back = [this](const std::string& table) { return is_held_back(table); }};
    for (const Migration& file : timeline_.files) evidence.ran.push_back(rows_.contains(file.name));
    match_orphans(evidence);
    compare_catalogs(evidence);
    list_files(evidence);

    using enum FileState;
    result_.drift = result_.count(stranded) + result_.count(partial) + result_.count(reverted) > 0 ||
                    !result_.orphans.empty() || !result_.edited.empty() || !result_.differences.empty();
    return std::move(result_);
  }

  [[nodiscard]] const LedgerRow& row(const std::string& name) const { return *rows_.at(name); }
  [[nodiscard]] bool is_unfinished(const std::string& name) const {
    return find_begun(unfinished_, name) != nullptr;
  }

 private:
  bool is_held_back(const std::string& table) {
    const std::string creation = "CREATE TABLE " + quote_name(project_.dialect(), table);
    return db_ != nullptr && conventions_.substitute(*db_, Header(), creation).has_value();
  }

  /// A file that a row stands for under an older name has run.
  void match_orphans(Evidence& evidence) {
    const std::vector<FileAssessment> assessments = assess_files(inventory_, evidence);
    std::vector<Migration> unrecorded;
    std::vector<Migration> candidates;
    for (std::size_t i = 0; i < assessments.size(); ++i) {
      const FileState state = assessments[i].state;
      if (!evidence.ran[i]) unrecorded.push_back(timeline_.files[i]);
      if (state == FileState::stranded || state == FileState::unverifiable)
        candidates.push_back(timeline_.files[i]);
    }
    result_.orphans = find_orphans(history_, ledger_, unrecorded, candidates);
    for (std::size_t i = 0; i < assessments.size(); ++i) {
      const auto is_it = [&](const Orphan& orphan) { return orphan.renamed_to == timeline_.files[i].name; };
      if (std::ranges::any_of(result_.orphans, is_it)) evidence.ran[i] = true;
    }
  }

  std::optional<ExpectedSchema> try_replay(const Evidence& evidence) {
    std::vector<Migration> applied;
    for (std::size_t i = 0; i < timeline_.files.size(); ++i) {
      if (evidence.ran[i]) applied.push_back(timeline_.files[i]);
    }
    try {
      return replay_applied(project_, applied, timeline_.files);
    } catch (const Error& error) {
      stop_if_cancelled(project_.observer());
      const Diagnostic& cause = error.diagnostics().front();
      const std::string place =
          cause.location ? fmt::format("{}:{}: ", cause.location->file, cause.location->line) : "";
      result_.unjudged.push_back(
          fmt::format("only names were compared, and no type, default or definition, since history was not "
                      "replayed: {}{}",
                      place, cause.message));
      return std::nullopt;
    }
  }

  void compare_catalogs(Evidence& evidence) {
    if (ledger_.empty() && live_.empty()) return;
    const std::optional<ExpectedSchema> expected = try_replay(evidence);
    if (!expected) {
      for (const std::size_t file : inventory_.opaque) {
        if (evidence.ran[file])
          result_.unjudged.push_back("what the code in " + timeline_.files[file].name + " does");
      }
      return;
    }
    evidence.built = addresses_in(project_.dialect(), expected->history);
    evidence.built_with_framework = addresses_in(project_.dialect(), expected->with_framework);
    if (db_->prefer_spellings(table_names(expected->with_framework))) live_ = db_->introspect();
    // A feature that is off now may have been on when its tables were made.
    Schema live = live_;
    std::erase_if(live.tables, [&](const auto& entry) {
      return !expected->with_framework.tables.contains(entry.first) && is_held_back(entry.first);
    });
    Drift drift = find_drift(project_.dialect(), *expected, live);
    result_.differences = std::move(drift.differences);
    result_.extras = std::move(drift.extras);
  }

  void list_files(const Evidence& evidence) {
    std::vector<FileAssessment> assessments = assess_files(inventory_, evidence);
    for (std::size_t i = 0; i < assessments.size(); ++i)
      add_file(timeline_.files[i], std::move(assessments[i]));
    for (const Migration& file : timeline_.only_to_record) {
      result_.files.push_back({.file = file.name,
                               .label = std::string(label_of(file.name)),
                               .note = "it stands for archived files, and will be recorded without running"});
    }
    std::ranges::sort(result_.files, {}, &FileStatus::file);
  }

  void add_file(const Migration& file, FileAssessment assessment) {
    FileStatus& entry = result_.files.emplace_back(FileStatus{.file = file.name,
                                                              .label = std::string(label_of(file.name)),
                                                              .recorded = rows_.contains(file.name),
                                                              .state = assessment.state,
                                                              .effects = std::move(assessment.effects)});
    if (entry.recorded) {
      // An edit that the checksum file accepts is deliberate.
      const std::string& applied = row(file.name).checksum;
      const auto kept = [this](const LedgerRow& each) { return Ledger(*db_).kept_header(each); };
      if (!applied.empty() && applied != file.checksum &&
          !is_accepted_edit(history_, file, row(file.name), kept))
        result_.edited.push_back(file.name);
      if (is_unfinished(undo_bookmark(file.name))) {
        entry.state = FileState::reverted;
        entry.note = "a rollback was interrupted; `varve rollback` goes on from there";
      }
    } else if (entry.state == FileState::applied || entry.state == FileState::reverted) {
      entry.state = entry.state == FileState::applied ? FileState::stranded : FileState::partial;
      entry.note = "the ledger has it under another name";
    } else if (const Progress* progress = find_begun(unfinished_, file.name)) {
      entry.state = FileState::partial;
      entry.note = fmt::format("{} ran; `varve migrate` goes on from there",
                               counted(progress->statements, "statement"));
    } else if (auto reason = conventions_.gate(file)) {
      entry.state = FileState::gated;
      entry.note = std::move(*reason);
    } else if (is_to_run(entry) && is_for_after_deploy(project_.dialect(), file)) {
      entry.state = FileState::gated;
      entry.note = kForAfterDeploy;
    }
  }

  const Project& project_;
  const History& history_;
  Conventions& conventions_;
  Connection* db_;
  std::vector<LedgerRow> ledger_;
  std::map<std::string, const LedgerRow*> rows_;
  std::vector<Progress> unfinished_;
  Schema live_;
  Timeline timeline_;
  Inventory inventory_;
  StatusResult result_;
};

bool is_proven(const FileStatus& file, const Audit& audit, const StatusOptions& options) {
  if (file.state == FileState::stranded) return true;
  return file.state == FileState::partial && options.include_partial && !audit.is_unfinished(file.file);
}

/// Gives what it did.
std::vector<std::string> repair(Ledger& ledger, const History& history, const Audit& audit,
                                const StatusResult& found, const StatusOptions& options) {
  std::vector<std::string> repairs;
  std::vector<std::string> repointed;
  for (const Orphan& orphan : found.orphans) {
    if (orphan.renamed_to.empty()) continue;
    ledger.repoint(audit.row(orphan.migration), *history.find(orphan.renamed_to));
    repointed.push_back(orphan.renamed_to);
    repairs.push_back(fmt::format("repointed {} to {}", orphan.migration, orphan.renamed_to));
  }
  for (const FileStatus& file : found.files) {
    if (!is_proven(file, audit, options) || contains(repointed, file.file)) continue;
    ledger.record({{history.find(file.file), Ledger::Entry::not_run}});
    ledger.forget_progress(file.file);
    repairs.push_back("recorded " + file.file);
  }
  return repairs;
}

/// The schema cannot show that such a file ran, although a later one did.
void warn_of_gaps(const StatusResult& result, Observer& observer) {
  const auto last =
      std::ranges::find_if(result.files.rbegin(), result.files.rend(),
                           [](const FileStatus& file) { return file.recorded && !in_band(file.file); });
  for (const FileStatus& file : std::span(result.files.begin(), last.base())) {
    if (!is_to_run(file)) continue;
    observer.warn(as_warning(
        {.code = "unproven-migration",
         .message = fmt::format("{} is still to run, although a later file is applied", file.file),
         .hint = "if it has run already, add its name to the table `migrations` before you migrate"}));
  }
}

StatusResult reconcile(const Project& project, const History& history, Conventions& conventions,
                       Connection& db, const StatusOptions& options) {
  Migrator migrator(db, conventions, project.observer());
  Audit audit(project, history, conventions, &db);
  StatusResult found = audit.report();
  if (!found.drift) return found;
  std::vector<std::string> repairs;
  migrator.edit_ledger([&](Ledger& ledger) { repairs = repair(ledger, history, audit, found, options); });
  if (repairs.empty()) return found;
  StatusResult result = Audit(project, history, conventions, &db).report();
  result.repairs = std::move(repairs);
  warn_of_gaps(result, project.observer());
  return result;
}

}  // namespace

History history_to_audit(const Project& project) {
  warn_of_package_files(project);
  InspectedHistory inspected = inspect_history(project);
  for (const Diagnostic& problem : inspected.problems) project.observer().warn(as_warning(problem));
  return std::move(inspected.history);
}

StatusResult status_of(const Project& project, const History& history, const StatusOptions& options) {
  const std::unique_ptr<Conventions> conventions = project.conventions(Project::Features::as_configured);
  const std::unique_ptr<Connection> db = connect_if_exists(project.target());

  if (db) settle_home_schema(*db, history);
  StatusResult result = options.reconcile && db ? reconcile(project, history, *conventions, *db, options)
                                                : Audit(project, history, *conventions, db.get()).report();
  const bool behind = std::ranges::any_of(result.files, is_to_run);
  result.passed = options.check ? !result.drift && !behind : !result.drift || options.reconcile;
  return result;
}

StatusResult status(const Context& context, const StatusOptions& options) {
  const Project project(context);
  return status_of(project, history_to_audit(project), options);
}

}  // namespace varve
