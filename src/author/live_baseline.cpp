#include "author/live_baseline.hpp"

#include <fmt/core.h>

#include "apply/agenda.hpp"
#include "base/values.hpp"
#include "diff/changes_between.hpp"
#include "diff/compare.hpp"
#include "diff/schedule.hpp"
#include "engine/connect.hpp"
#include "engine/rules/rules.hpp"

namespace varve {
namespace {

void require_migrated(const Project& project, const History& history, Connection* db) {
  const std::unique_ptr<Conventions> conventions = project.conventions(Project::Features::as_configured);
  for (const Step& step :
       pending_steps(history, db != nullptr ? Ledger(*db).rows() : std::vector<LedgerRow>())) {
    if (conventions->gate(*step.file)) continue;
    throw Error(
        {.code = "pending-migrations",
         .message = fmt::format("--from-db compares with a database that has not run {}", step.file->name),
         .hint = "run `varve migrate` first"});
  }
}

}  // namespace

void draft_live_baseline(const Project& project, const History& history, const Intent& intent,
                         Rehearsal& rehearsal, Drafter& drafter) {
  const std::unique_ptr<Connection> db = connect_if_exists(project.target());
  require_migrated(project, history, db.get());
  if (!db) return;

  const std::vector<std::string> names = table_names(intent.wanted);
  const Schema built = rehearsal.db().introspect(names);
  const Intent catch_up{.dialect = intent.dialect, .wanted = {.tables = db->introspect(names).tables}};
  for (const Difference& drift : shortfalls(catch_up.wanted, built, {intent.dialect, Strictness::meaning})) {
    project.observer().warn(as_warning(
        {.code = "database-drift",
         .message = "in the database but not in its history, " + describe(drift),
         .hint = "no migration can mend that, since other databases are not so; repair it by hand"}));
  }

  Changes changes;
  for (Changes& file :
       schedule(intent.dialect,
                changes_between(intent.dialect, built, merge(catch_up, built, catch_up.wanted), {}), built,
                names, false)) {
    append(changes, std::move(file));
  }
  if (changes.empty()) return;
  const Script script = render(intent.dialect, changes, built);
  drafter.add("baseline", {.role = Header::Role::baseline, .changes = std::move(changes)}, script);
}

}  // namespace varve
