#include "commands/rollback.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "apply/data_checks.hpp"
#include "apply/definition_checks.hpp"
#include "apply/migrator.hpp"
#include "apply/source.hpp"
#include "apply/territory.hpp"
#include "author/drafter.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "commands/migrating.hpp"
#include "diff/mismatch.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/connect.hpp"
#include "engine/rules/rules.hpp"
#include "project/history_store.hpp"

namespace varve {
namespace {

[[noreturn]] void refuse(const std::string& file, std::string_view reason) {
  throw Error({.code = "irreversible",
               .message = fmt::format("{} cannot be rolled back: {}", file, reason),
               .hint = "nothing was changed; go forward with a new migration instead"});
}

/// The header of the row's file, if that can be reversed.
Header header_to_reverse(const History& history, const LedgerRow& row) {
  const Migration* file = history.find(row.name);
  if (file == nullptr) refuse(row.name, "the history has no such file");
  if (in_band(row.name)) refuse(row.name, "it belongs to a package");
  Header header = read_header(*file);
  if (header.author == Author::person) refuse(row.name, "it is hand-written, so its changes are not known");
  if (header.author == Author::stacks) refuse(row.name, "Stacks generated it, so its changes are not known");
  if (!row.ran) refuse(row.name, "it was recorded without running");
  if (header.role != Header::Role::changes) refuse(row.name, "it does not make a list of changes");
  if (!row.checksum.empty() && row.checksum != file->checksum)
    refuse(row.name, "it has changed since it ran");
  return header;
}

/// One file's way back.
struct Reversal {
  std::string name;
  Header header;
  Changes changes = inverse(header.changes);
};

struct Rendered {
  Header header;
  std::string sql;
};

/// Leaves `schema` as it will be afterwards.
Rendered render_reversal(Dialect dialect, const Reversal& reversal, Schema& schema) {
  Rendered rendered{.header = {.author = Author::varve}};
  Changes& changes = rendered.header.changes;
  const Schema before = schema;
  Changes wanted = reversal.changes;
  append(wanted, restoration_of(reversal.header, schema));
  for (Change change : wanted) {
    // A header only names the members of a table that its file creates.
    if (auto* drop = std::get_if<DropTable>(&change))
      drop->definition = table_in(schema, drop->definition.name);
    follow(dialect, change, schema);
    changes.push_back(std::move(change));
  }
  Script script = render(dialect, changes, before);
  rendered.header.hazards = script.hazards();
  rendered.header.expectations =
      expectations_of_reversal(dialect, reversal.changes, before, script.rebuilds, script.remade);
  rendered.header.rebuilds = std::move(script.rebuilds);
  rendered.sql = to_text(rendered.header) + "\n" + to_sql(dialect, script.statements);
  return rendered;
}

PlannedFile to_planned(const std::string& name, Rendered rendered) {
  PlannedFile file = planned_file(name, rendered.header.changes, rendered.header.hazards);
  file.sql = std::move(rendered.sql);
  return file;
}

/// The script of an interrupted rollback whose varve kept none. The renames of tables are all that can stop
/// it from being rendered again, and the journal's digest shows whether its first part is the same.
Rendered render_again(Dialect dialect, const Reversal& reversal, Schema schema) {
  for (const Change& change : inverse(reversal.changes)) {
    const bool is_back = !schema.tables.contains(table_of(change));
    if (is_back &&
        (std::holds_alternative<RenameTable>(change) || std::holds_alternative<CreateTable>(change)))
      apply(change, schema);
  }
  return render_reversal(dialect, reversal, schema);
}

class Rollback {
 public:
  Rollback(const Project& project, Connection& db, Conventions& conventions, const RollbackOptions& options,
           const History& history)
      : project_(project),
        db_(db),
        options_(options),
        history_(history),
        definitions_(db, conventions, options.overwrite) {}

  /// Reads which files are to go, and refuses those that cannot.
  void choose(Ledger& ledger) {
    const std::vector<LedgerRow> rows = ledger.rows();
    const std::vector<Progress> unfinished = ledger.unfinished();
    for (const Progress& progress : unfinished) {
      if (progress.begun() && history_.find(progress.name) != nullptr)
        refuse(progress.name, "it has run only in part, and `varve migrate` must finish it first");
    }
    const Progress* earlier = find_named(unfinished, kUndoSteps);
    for (auto row = rows.rbegin(); row != rows.rend() && reversals_.size() < options_.steps; ++row) {
      reversals_.push_back({row->name, header_to_reverse(history_, *row)});
      // The same command, given again after a failure, goes no further than it would have the first time.
      if (earlier != nullptr && earlier->session == steps_note()) break;
    }
    if (reversals_.empty()) return;
    prefer_spellings();
    const Reversal& first = reversals_.front();
    if (find_begun(unfinished, undo_bookmark(first.name)) == nullptr) return;
    const Progress* script = find_named(unfinished, undo_script(first.name));
    interrupted_ = script != nullptr ? Rendered{parse_header(script->session, first.name), script->session}
                                     : render_again(db_.dialect(), first, db_.introspect());
  }

  [[nodiscard]] bool is_done() const { return reversals_.empty(); }

  /// Refuses whatever can be foreseen, for all of the files, before the first is touched. One that is half
  /// reversed goes by itself, since the others can be planned only once it is gone.
  std::vector<PlannedFile> plan() {
    if (interrupted_) return {to_planned(reversals_.front().name, *interrupted_)};
    std::vector<PlannedFile> files;
    Schema schema = db_.introspect();
    Changes ahead;
    for (const Reversal& reversal : reversals_) {
      Rendered rendered = render_reversal(db_.dialect(), reversal, schema);
      DataReport report{.problems = definitions_.check(rendered.header, reversal.name, ahead)};
      if (report.problems.empty()) report = check_data(db_, rendered.header, reversal.name, ahead);
      for (Diagnostic& problem : report.problems) problem.message = "to roll this back, " + problem.message;
      throw_if_any(std::move(report.problems));
      for (const std::string& line : report.unjudged) project_.observer().progress("not judged: " + line);
      append(ahead, rendered.header.changes);
      files.push_back(to_planned(reversal.name, std::move(rendered)));
    }
    return files;
  }

  [[nodiscard]] bool has_consent(const std::vector<PlannedFile>& planned) const {
    std::vector<std::string> losses;
    for (const PlannedFile& file : planned) {
      for (const Risk& risk : file.risks) {
        if (risk.hazard == name_of(HazardKind::data_loss))
          losses.push_back(risk.subject + ": " + risk.reason);
      }
    }
    if (losses.empty() || options_.force) return true;
    const auto answer =
        ask(project_, fmt::format("This loses data:\n  {}\nRoll back? [y/N]", join(losses, "\n  ")));
    if (answer) return is_yes(*answer);
    throw Error({.code = "rollback-loses-data",
                 .message = "rolling back loses data: " + join(losses, "; "),
                 .hint = "see it with --dry-run, and allow it with --force"});
  }

  /// Reverses the files of the latest `plan`.
  void run(Migrator& migrator) {
    if (reversals_.size() > 1)
      migrator.edit_ledger([this](Ledger& ledger) { ledger.keep_note(kUndoSteps, steps_note()); });
    if (interrupted_) {
      undo_first(migrator, *interrupted_);
      interrupted_.reset();
      return;
    }
    while (!reversals_.empty()) {
      // Only the engine knows how the step before has changed the text of views and triggers.
      Schema schema = db_.introspect();
      undo_first(migrator, render_reversal(db_.dialect(), reversals_.front(), schema));
    }
  }

 private:
  [[nodiscard]] std::string steps_note() const {
    return fmt::format("{} {}", options_.steps, reversals_.back().name);
  }

  void prefer_spellings() {
    std::vector<std::string> tables;
    for (const Reversal& reversal : reversals_) {
      for (const Change& change : reversal.changes) {
        tables.push_back(table_of(change));
        if (const auto* rename = std::get_if<RenameTable>(&change)) tables.push_back(rename->from);
      }
    }
    db_.prefer_spellings(tables);
  }

  void undo_first(Migrator& migrator, Rendered rendered) {
    const std::string& name = reversals_.front().name;
    try {
      migrator.undo({.name = name, .text = std::move(rendered.sql)}, reversals_.size() == 1);
    } catch (const EngineError& error) {
      if (!error.is(Failure::Cause::connection_lost) || reversals_.size() > 1) throw;
      // The last commit may have gone through, and then the same command would take back another file.
      Failure failure = error.failure();
      failure.hint = fmt::format("run the command again, unless `varve status` lists {} as pending", name);
      throw EngineError(std::move(failure), error.diagnostics().front().location);
    }
    reversals_.erase(reversals_.begin());
  }

  const Project& project_;
  Connection& db_;
  const RollbackOptions& options_;
  const History& history_;
  DefinitionChecker definitions_;
  std::vector<Reversal> reversals_;      ///< Those that are still to be made.
  std::optional<Rendered> interrupted_;  ///< The script of the first, if an earlier rollback has begun it.
};

}  // namespace

RollbackResult rollback(const Context& context, const RollbackOptions& options) {
  const Project project(context);
  const History history = read_history(project);
  const std::unique_ptr<Connection> db = connect_if_exists(project.target());
  if (!db) return {};
  settle_home_schema(*db, history);
  const std::unique_ptr<Conventions> conventions = project.conventions(Project::Features::as_configured);
  Rollback rollback(project, *db, *conventions, options, history);
  if (options.dry_run) {
    Ledger ledger(*db);
    rollback.choose(ledger);
    return {.files = rollback.is_done() ? std::vector<PlannedFile>() : rollback.plan()};
  }
  Migrator migrator(*db, *conventions, project.observer(), std::nullopt, options.overwrite);
  rollback.choose(migrator.ledger());
  RollbackResult result;
  while (!rollback.is_done()) {
    std::vector<PlannedFile> files = rollback.plan();
    result.declined = !rollback.has_consent(files);
    if (result.declined) break;
    rollback.run(migrator);
    append(result.files, std::move(files));
  }
  return result;
}

}  // namespace varve
