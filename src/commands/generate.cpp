#include "varve/generate.hpp"

#include <fmt/core.h>

#include <utility>

#include "author/adoption.hpp"
#include "author/consent.hpp"
#include "author/evolution.hpp"
#include "author/ownership.hpp"
#include "base/values.hpp"
#include "commands/up_to_date_cache.hpp"
#include "diff/schedule.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "project/packages.hpp"
#include "schema/physical_names.hpp"

namespace varve {
namespace {

bool asks_for_nothing_special(const GenerateOptions& options) {
  return !options.catch_up && !options.from_db && options.renames.empty() && options.keep.empty();
}

std::vector<PlannedFile> outline(const Request& request, Changes changes) {
  std::vector<PlannedFile> files;
  for (const Changes& file :
       schedule(request.intent.dialect, std::move(changes), request.intent.before, request.order, false)) {
    std::vector<Hazard> hazards;
    for (const Change& change : file) append(hazards, hazards_of(change));
    files.push_back(planned_file("", file, hazards));
  }
  return files;
}

/// A full index admits the same rows as a partial one that is not unique, and only takes more space.
void warn_of_widened_indexes(const GenerateContext& context) {
  const Intent& intent = context.request.intent;
  if (capabilities_of(intent.dialect).partial_indexes) return;
  for (const PlanTable& table : context.request.snapshot.plan.tables) {
    const Table* before = find_in(intent.before.tables, table.name);
    for (const PlanIndex& index : table.indexes) {
      const std::string name = index_name(table.name, index.name);
      const bool is_new = intent.wanted.tables.contains(table.name) &&
                          (before == nullptr || find_named(before->indexes, name) == nullptr);
      if (!is_new || index.unique || index.where.empty()) continue;
      context.project.observer().warn(
          as_warning({.code = "full-index",
                      .message = fmt::format("MySQL has no partial indexes, so {} covers every row", name),
                      .location = declared_at(context.origins, table.name, index.name)}));
    }
  }
}

/// Nothing when there is no scratch database and the run can do without one.
std::optional<Rehearsal> open_rehearsal(const Project& project, bool needed) {
  try {
    return std::optional<Rehearsal>(std::in_place, project);
  } catch (const Error& error) {
    if (needed || error.diagnostics().front().code != "no-scratch") throw;
    project.observer().detail("the snapshot was not held against the history: " +
                              error.diagnostics().front().message);
    return std::nullopt;
  }
}

class Generation {
 public:
  Generation(const Context& context, const GenerateOptions& options)
      : options_(options),
        project_(context),
        writes_(!options.check && !options.dry_run),
        store_(project_, writes_ ? HistoryStore::Access::write : HistoryStore::Access::read),
        result_{.folder = relative_to(project_.root(), project_.migrations_folder())} {}

  GenerateResult run() {
    check_allowances(options_);
    throw_if_any(store_.problems());
    const std::vector<PackageFile> unstaged = unstaged_files(project_, store_.history());
    const bool plain = unstaged.empty() && asks_for_nothing_special(options_);
    const UpToDateCache up_to_date(project_, store_);
    if (plain && up_to_date.is_current()) return std::move(result_);

    History history = store_.history();
    HistoryUpdate update{.state = store_.state()};
    for (const PackageFile& file : unstaged) {
      history.add(file);
      update.added.push_back(file);
      result_.staged.push_back(file.name);
    }
    Models models = project_.read_models();
    for (const Diagnostic& warning : models.warnings) project_.observer().warn(warning);
    throw_if_any(ownership_violations(history.packages, models.plan, models.origins));
    Request request = make_request(project_, store_, std::move(models.plan), options_,
                                   options_.rehearse ? Scope::changed_tables : Scope::every_table);

    const bool accounted_for = draft({project_, options_, history, request, models.origins}, update);
    const bool same_plan = request.trust == Trust::full && request.intent.wanted.tables.empty() &&
                           request.intent.before.tables.empty() && !request.lets_go;
    if (accounted_for && !same_plan) update.snapshot = std::move(request.snapshot);
    const bool settled = writes_ ? store_.commit(std::move(update)).empty() && accounted_for
                                 : same_plan && store_.listed() == checksums_of(history);
    if (plain && settled) up_to_date.remember(models);
    return std::move(result_);
  }

 private:
  /// Returns whether the models may become the snapshot.
  bool draft(const GenerateContext& context, HistoryUpdate& update) {
    const Request& request = context.request;
    const bool is_first = !request.has_snapshot && context.history.application.empty();
    const bool from_snapshot = (request.has_snapshot || is_first) && !request.intent.catch_up;
    if (options_.check && from_snapshot) {
      result_.files = outline(request, request.changes());
      const bool in_doubt = request.trust == Trust::snapshot_changed || request.trust == Trust::files_changed;
      if (!in_doubt || !result_.up_to_date()) return false;
    }
    const bool has_work = !from_snapshot || is_first || !update.added.empty() || !request.changes().empty();
    if (!has_work && request.trust == Trust::full) return true;

    warn_of_widened_indexes(context);
    Drafts drafts;
    if (!options_.rehearse) {
      drafts = draft_unrehearsed(context);
    } else if (std::optional<Rehearsal> rehearsal = open_rehearsal(project_, has_work)) {
      RehearsedDrafts rehearsed = draft_rehearsed(context, *rehearsal);
      result_.adopted = adopt(update.state, request, rehearsed.remaining);
      drafts = std::move(rehearsed.drafts);
    } else {
      return false;
    }
    append(update.added, std::move(drafts.files));
    result_.files = std::move(drafts.planned);
    return true;
  }

  const GenerateOptions& options_;
  Project project_;
  bool writes_;
  HistoryStore store_;
  GenerateResult result_;
};

}  // namespace

GenerateResult generate(const Context& context, const GenerateOptions& options) {
  return Generation(context, options).run();
}

}  // namespace varve
