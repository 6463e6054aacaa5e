#include "commands/rollback.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "commands/migrating.hpp"
#include "db/connect.hpp"
#include "dialect/dialect.hpp"
#include "project/stored_history.hpp"
#include "runner/data_checks.hpp"
#include "runner/migrator.hpp"
#include "runner/source.hpp"
#include "sql/working_schema.hpp"

namespace varve {
namespace {

[[noreturn]] void refuse(const std::string& file, std::string_view reason) {
  throw Error({.code = "irreversible",
               .message = fmt::format("{} cannot be rolled back: {}", file, reason),
               .hint = "nothing was changed; go forward with a new migration instead"});
}

/// The changes that the file of this row made.
Changes changes_made(const History& history, const LedgerRow& row) {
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
  return std::move(header.changes);
}

/// Whether the schema shows the change as made.
bool is_made(const Change& change, const Schema& schema) {
  const Table* table = find_in(schema.tables, table_of(change));
  if (table == nullptr)
    return !std::holds_alternative<CreateTable>(change) && !std::holds_alternative<RenameTable>(change);
  const auto has = [](const auto& members, const std::string& name) {
    return find_named(members, name) != nullptr;
  };
  return std::visit(Overloaded{
                        [&](const CreateTable&) { return true; },
                        [&](const DropTable&) { return false; },
                        [&](const RenameTable& c) { return !schema.tables.contains(c.from); },
                        [&](const AddColumn& c) { return has(table->columns, c.column.name); },
                        [&](const DropColumn& c) { return !has(table->columns, c.column.name); },
                        [&](const RenameColumn& c) { return !has(table->columns, c.from); },
                        [&](const AlterColumn& c) { return !has(table->columns, c.after.name); },
                        [&](const AddPrimaryKey&) { return !table->primary_key.columns.empty(); },
                        [&](const DropPrimaryKey&) { return table->primary_key.columns.empty(); },
                        [&](const AddIndex& c) { return has(table->indexes, c.index.name); },
                        [&](const DropIndex& c) { return !has(table->indexes, c.index.name); },
                        [&](const AddForeignKey& c) { return has(table->foreign_keys, c.key.name); },
                        [&](const DropForeignKey& c) { return !has(table->foreign_keys, c.key.name); },
                        [&](const AddCheck& c) { return has(table->checks, c.check.name); },
                        [&](const DropCheck& c) { return !has(table->checks, c.check.name); },
                        [&](const RenameMember& c) {
                          return !has(table->indexes, c.from) && !has(table->foreign_keys, c.from) &&
                                 !has(table->checks, c.from);
                        },
                    },
                    change);
}

/// One file's way back.
struct Reversal {
  std::string name;
  Changes changes;
  bool interrupted = false;  ///< An earlier rollback has made some of them.
};

struct Rendered {
  Header header;
  std::string sql;
};

/// Leaves `schema` as it will be afterwards.
Rendered render_reversal(Dialect dialect, const Reversal& reversal, Schema& schema) {
  Rendered rendered{.header = {.author = Author::varve}};
  Changes& changes = rendered.header.changes;
  const Schema before = working_copy(schema, reversal.changes);
  for (Change change : reversal.changes) {
    if (reversal.interrupted && is_made(change, schema)) continue;
    // A header only names the members of a table that its file creates.
    if (auto* drop = std::get_if<DropTable>(&change))
      drop->definition = table_in(schema, drop->definition.name);
    follow(dialect, change, schema);
    changes.push_back(std::move(change));
  }
  Script script = render(dialect, changes, before);
  rendered.header.hazards = script.hazards();
  rendered.header.rebuilds = std::move(script.rebuilds);
  rendered.sql = to_text(rendered.header) + "\n" + to_sql(dialect, script.statements);
  return rendered;
}

PlannedFile to_planned(const std::string& name, Rendered rendered) {
  PlannedFile file{.name = name, .sql = std::move(rendered.sql)};
  for (const Change& change : rendered.header.changes) {
    const auto* drop = std::get_if<DropTable>(&change);
    file.changes.push_back(describe(drop == nullptr ? change : DropTable{{.name = drop->definition.name}}));
  }
  for (const Hazard& hazard : rendered.header.hazards) {
    file.risks.push_back({std::string(name_of(hazard.kind)), hazard.subject, hazard.reason});
  }
  return file;
}

class Rollback {
 public:
  Rollback(const Project& project, Connection& db, const RollbackOptions& options)
      : project_(project), db_(db), options_(options) {}

  /// Refuses whatever can be foreseen, for all of the files, before the first is touched.
  RollbackResult plan(const History& history, Ledger& ledger) {
    choose(history, ledger);
    RollbackResult result;
    if (reversals_.empty()) return result;
    Schema schema = db_.introspect();
    Changes ahead;
    for (const Reversal& reversal : reversals_) {
      Rendered rendered = render_reversal(db_.dialect(), reversal, schema);
      DataReport report = check_data(db_, rendered.header, reversal.name, ahead);
      for (Diagnostic& problem : report.problems) problem.message = "to roll this back, " + problem.message;
      throw_if_any(std::move(report.problems));
      for (const std::string& line : report.unjudged) project_.observer().progress("not judged: " + line);
      append(ahead, rendered.header.changes);
      result.files.push_back(to_planned(reversal.name, std::move(rendered)));
    }
    return result;
  }

  [[nodiscard]] bool has_consent(const RollbackResult& planned) const {
    std::vector<std::string> losses;
    for (const PlannedFile& file : planned.files) {
      for (const Risk& risk : file.risks) {
        if (risk.hazard == name_of(HazardKind::data_loss))
          losses.push_back(risk.subject + ": " + risk.reason);
      }
    }
    if (losses.empty() || options_.force) return true;
    const auto answer =
        ask(project_, fmt::format("This loses data:\n  {}\nRoll back? [y/N]", join(losses, "\n  ")));
    if (answer) return lower(*answer) == "y" || lower(*answer) == "yes";
    throw Error({.code = "rollback-loses-data",
                 .message = "rolling back loses data: " + join(losses, "; "),
                 .hint = "see it with --dry-run, and allow it with --force"});
  }

  void run(Migrator& migrator) {
    for (const Reversal& reversal : reversals_) {
      if (reversal.interrupted) {
        migrator.edit_ledger([&](Ledger& ledger) { ledger.forget_progress(undo_bookmark(reversal.name)); });
      }
      // Only the engine knows how the step before has changed the text of views and triggers.
      Schema schema = db_.introspect();
      migrator.undo({.name = reversal.name, .text = render_reversal(db_.dialect(), reversal, schema).sql});
    }
  }

 private:
  void choose(const History& history, Ledger& ledger) {
    const std::vector<LedgerRow> rows = ledger.rows();
    const std::vector<Progress> unfinished = ledger.unfinished();
    for (auto row = rows.rbegin(); row != rows.rend() && reversals_.size() < options_.steps; ++row) {
      reversals_.push_back({.name = row->name,
                            .changes = inverse(changes_made(history, *row)),
                            .interrupted = find_named(unfinished, undo_bookmark(row->name)) != nullptr});
    }
    for (const Progress& progress : unfinished) {
      if (progress.statements > 0 && history.find(progress.name) != nullptr) {
        refuse(progress.name, "it has run only in part, and `varve migrate` must finish it first");
      }
    }
  }

  const Project& project_;
  Connection& db_;
  const RollbackOptions& options_;
  std::vector<Reversal> reversals_;
};

}  // namespace

RollbackResult rollback(const Context& context, const RollbackOptions& options) {
  const Project project(context);
  const History history = read_history(project);
  const std::unique_ptr<Connection> db = connect_if_exists(project.target());
  if (!db) return {};
  Rollback rollback(project, *db, options);
  if (options.dry_run) {
    Ledger ledger(*db);
    return rollback.plan(history, ledger);
  }

  const std::unique_ptr<Conventions> conventions = project.conventions(Project::Features::as_configured);
  Migrator migrator(*db, *conventions, project.observer());
  RollbackResult result = rollback.plan(history, migrator.ledger());
  if (!rollback.has_consent(result)) return {.declined = true};
  rollback.run(migrator);
  return result;
}

}  // namespace varve
