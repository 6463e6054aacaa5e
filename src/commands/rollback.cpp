#include "commands/rollback.hpp"

#include "apply/source.hpp"
#include "apply/territory.hpp"
#include "base/values.hpp"
#include "commands/reversing.hpp"
#include "engine/connect.hpp"
#include "project/history_store.hpp"

namespace varve {
namespace {

Header header_to_reverse(const History& history, const LedgerRow& row) {
  const Migration* file = history.find(row.name);
  if (file == nullptr)
    refuse_reversal(row.name, "the history has no such file",
                    "`varve migrate --rewind` takes back what another branch generated");
  if (in_band(row.name)) refuse_reversal(row.name, "it belongs to a package");
  Header header = read_header(*file);
  if (header.author == Author::person)
    refuse_reversal(row.name, "it is hand-written, so its changes are not known");
  if (header.author == Author::stacks)
    refuse_reversal(row.name, "Stacks generated it, so its changes are not known");
  if (!row.ran) refuse_reversal(row.name, "it was recorded without running");
  if (header.role != Header::Role::changes) refuse_reversal(row.name, "it does not make a list of changes");
  if (!row.checksum.empty() && row.checksum != file->checksum)
    refuse_reversal(row.name, "it has changed since it ran");
  return header;
}

void choose_last(Reversing& reversing, Ledger& ledger, const History& history, std::size_t steps) {
  const std::vector<LedgerRow> rows = ledger.rows();
  const std::vector<Progress> unfinished = ledger.unfinished();
  for (const Progress& progress : unfinished) {
    if (progress.begun() && history.find(progress.name) != nullptr)
      refuse_reversal(progress.name, "it has run only in part, and `varve migrate` must finish it first");
  }
  const Progress* earlier = find_named(unfinished, kUndoSteps);
  for (auto row = rows.rbegin(); row != rows.rend() && reversing.size() < steps; ++row) {
    reversing.add(row->name, header_to_reverse(history, *row));
    // The same command, given again after a failure, goes no further than it would have the first time.
    if (earlier != nullptr && earlier->session == reversing.steps_note()) break;
  }
}

}  // namespace

RollbackResult rollback(const Context& context, const RollbackOptions& options) {
  const Project project(context);
  const History history = read_history(project);
  const std::unique_ptr<Connection> db = connect_if_exists(project.target());
  if (!db) return {};
  settle_home_schema(*db, history);
  const std::unique_ptr<Conventions> conventions = project.conventions(Project::Features::as_configured);
  Reversing reversing(project, *db, *conventions, options);
  if (options.dry_run) {
    Ledger ledger(*db);
    choose_last(reversing, ledger, history, options.steps);
    return reversing.preview(ledger);
  }
  Migrator migrator(*db, *conventions, project.observer(), {.overwrite = options.overwrite});
  choose_last(reversing, migrator.ledger(), history, options.steps);
  return reversing.run(migrator);
}

}  // namespace varve
