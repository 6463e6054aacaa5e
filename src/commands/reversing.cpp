#include "commands/reversing.hpp"

#include <fmt/core.h>

#include <utility>

#include "apply/data_checks.hpp"
#include "author/drafter.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "commands/migrating.hpp"
#include "diff/mismatch.hpp"
#include "engine/rules/rules.hpp"
#include "engine/session/engine_error.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

PlannedFile to_planned(const std::string& name, Rendered rendered) {
  PlannedFile file = planned_file(name, rendered.header.changes, rendered.header.hazards);
  file.sql = std::move(rendered.sql);
  return file;
}

void fill_from_twins(Dialect dialect, Changes& changes) {
  const RollingRules* rolling = rules_of(dialect).rolling();
  for (Change& change : changes) {
    auto* add = std::get_if<AddColumn>(&change);
    if (add != nullptr && add->twin && rolling != nullptr)
      add->backfill =
          rolling->converted({add->table, *add->twin, add->column}, quote_name(dialect, add->twin->name));
  }
}

}  // namespace

void refuse_reversal(const std::string& file, std::string_view reason, std::string hint) {
  throw Error({.code = "irreversible",
               .message = fmt::format("{} cannot be rolled back: {}", file, reason),
               .hint = std::move(hint)});
}

Reversing::Reversing(const Project& project, Connection& db, Conventions& conventions,
                     RollbackOptions options)
    : project_(project),
      db_(db),
      options_(std::move(options)),
      fills_(parse_fills(db.dialect(), options_.fill)),
      definitions_(db, conventions, options_.overwrite) {}

void Reversing::add(const std::string& name, Header header) {
  Changes changes = inverse(header.changes);
  fill_from_twins(db_.dialect(), changes);
  apply_fills(fills_, changes);
  std::vector<std::string> tables;
  for (const Change& change : changes) {
    tables.push_back(table_of(change));
    if (const auto* rename = std::get_if<RenameTable>(&change)) tables.push_back(rename->from);
  }
  db_.prefer_spellings(tables);
  reversals_.push_back({name, std::move(header), std::move(changes)});
}

std::string Reversing::steps_note() const {
  return fmt::format("{} {}", options_.steps, reversals_.back().name);
}

RollbackResult Reversing::preview(Ledger& ledger) {
  if (reversals_.empty()) return {};
  resume(ledger);
  return {.files = plan()};
}

RollbackResult Reversing::run(Migrator& migrator) {
  RollbackResult result;
  if (!reversals_.empty()) resume(migrator.ledger());
  while (!reversals_.empty()) {
    std::vector<PlannedFile> files = plan();
    result.declined = !has_consent(files);
    if (result.declined) break;
    undo_planned(migrator);
    append(result.files, std::move(files));
  }
  return result;
}

void Reversing::resume(Ledger& ledger) {
  const std::vector<Progress> unfinished = ledger.unfinished();
  const Reversal& first = reversals_.front();
  if (find_begun(unfinished, undo_bookmark(first.name)) == nullptr) return;
  const Progress* script = find_named(unfinished, undo_script(first.name));
  interrupted_ = script != nullptr ? with_corrected_fills(db_.dialect(), fills_, script->session, first.name)
                                   : render_again(first);
}

Rendered Reversing::render(const Reversal& reversal, Schema& schema) const {
  Changes changes = reversal.changes;
  append(changes, restoration_of(reversal.header, schema));
  return render_for(db_.dialect(), std::move(changes), reversal.header.declared_enums, schema);
}

/// The script of an interrupted rollback whose varve kept none. The renames of tables are all that can stop
/// it from being rendered again, and the journal's digest shows whether its first part is the same.
Rendered Reversing::render_again(const Reversal& reversal) const {
  Schema schema = db_.introspect();
  for (const Change& change : inverse(reversal.changes)) {
    if (!schema.tables.contains(table_of(change)) && is_one_of<RenameTable, CreateTable>(change))
      apply(change, schema);
  }
  return render(reversal, schema);
}

/// Refuses whatever can be foreseen, for all of the files, before the first is touched. One that is half
/// reversed goes by itself, since the others can be planned only once it is gone.
std::vector<PlannedFile> Reversing::plan() {
  if (interrupted_) return {to_planned(reversals_.front().name, *interrupted_)};
  std::vector<PlannedFile> files;
  Schema schema = db_.introspect();
  Changes ahead;
  for (const Reversal& reversal : reversals_) {
    Rendered rendered = render(reversal, schema);
    DataReport report{.problems = definitions_.check(rendered.header, reversal.name, ahead)};
    if (report.problems.empty())
      report = check_data(db_, rendered.header, reversal.name, ahead, Direction::back);
    for (Diagnostic& problem : report.problems) problem.message = "to roll this back, " + problem.message;
    throw_if_any(std::move(report.problems));
    for (const std::string& line : report.unjudged) project_.observer().progress("not judged: " + line);
    append(ahead, rendered.header.changes);
    files.push_back(to_planned(reversal.name, std::move(rendered)));
  }
  return files;
}

bool Reversing::has_consent(const std::vector<PlannedFile>& planned) const {
  std::vector<std::string> losses;
  for (const PlannedFile& file : planned) {
    for (const Risk& risk : file.risks) {
      if (risk.hazard == name_of(HazardKind::data_loss)) losses.push_back(risk.subject + ": " + risk.reason);
    }
  }
  if (losses.empty() || options_.force) return true;
  const auto answer =
      ask(project_, fmt::format("This loses data:\n  {}\nRoll back? [y/N]", join(losses, "\n  ")));
  if (answer) return is_yes(*answer);
  throw Error({.code = "rollback-loses-data",
               .message = "taking this back loses data: " + join(losses, "; "),
               .hint = "see it with --dry-run, and allow it with --force"});
}

void Reversing::undo_planned(Migrator& migrator) {
  if (reversals_.size() > 1 && options_.steps > 1)
    migrator.edit_ledger([this](Ledger& ledger) { ledger.keep_note(kUndoSteps, steps_note()); });
  if (interrupted_) {
    undo_first(migrator, *interrupted_);
    interrupted_.reset();
    return;
  }
  while (!reversals_.empty()) {
    // Only the engine knows how the step before has changed the text of views and triggers.
    Schema schema = db_.introspect();
    undo_first(migrator, render(reversals_.front(), schema));
  }
}

void Reversing::undo_first(Migrator& migrator, Rendered rendered) {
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

}  // namespace varve
