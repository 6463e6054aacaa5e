#include "varve/generate.hpp"

#include <fmt/core.h>

#include <utility>

#include "author/adoption.hpp"
#include "author/amendment.hpp"
#include "author/consent.hpp"
#include "author/evolution.hpp"
#include "author/notes.hpp"
#include "author/ownership.hpp"
#include "base/values.hpp"
#include "commands/up_to_date_cache.hpp"
#include "diff/schedule.hpp"
#include "engine/common/working_schema.hpp"
#include "history/schema_record.hpp"
#include "project/buddy_steps.hpp"
#include "project/other_dialects.hpp"
#include "project/packages.hpp"

namespace varve {
namespace {

bool asks_for_nothing_special(const GenerateOptions& options) {
  return !options.amend && !options.catch_up && !options.from_db && options.renames.empty() &&
         options.keep.empty();
}

std::vector<PlannedFile> outline(const Request& request, Changes changes) {
  std::vector<PlannedFile> files;
  for (const Changes& file :
       schedule(request.intent.dialect, std::move(changes), request.intent.before, request.order, false)) {
    std::vector<Hazard> hazards;
    for (const Change& change : file) append(hazards, hazards_on(request.intent.dialect, change));
    append(hazards, hazards_for_clients(file));
    files.push_back(planned_file("", file, hazards));
  }
  return files;
}

/// A full index admits the same rows as a partial one that is not unique, and only takes more space.
void warn_of_widened_indexes(const GenerateContext& context) {
  const Intent& intent = context.request.intent;
  for (const WidenedIndex& index : context.request.widened_indexes) {
    const Table* before = find_in(intent.before.tables, index.table);
    const bool is_new = intent.wanted.tables.contains(index.table) &&
                        (before == nullptr || find_named(before->indexes, index.name) == nullptr);
    if (!is_new) continue;
    context.project.observer().warn(as_warning(
        {.code = "full-index",
         .message = fmt::format("MySQL has no partial indexes, so {} covers every row", index.name),
         .location = index.location}));
  }
}

/// Nothing when there is no scratch database and the run can do without one.
std::optional<Rehearsal> open_rehearsal(const Project& project, bool needed) {
  try {
    return std::optional<Rehearsal>(std::in_place, project);
  } catch (const Error& error) {
    if (needed || error.diagnostics().front().code != "no-scratch") throw;
    project.observer().detail("the history was not replayed: " + error.diagnostics().front().message);
    return std::nullopt;
  }
}

/// How a history stands that is not being generated.
struct Outlook {
  std::string trouble;  ///< Empty if it has all that the models ask for.
  Changes steps_to_note;
};

class Generation {
 public:
  Generation(const Context& context, GenerateOptions options)
      : options_(std::move(options)),
        project_(context),
        writes_(!options_.check && !options_.dry_run),
        store_(project_, writes_ ? HistoryStore::Access::write : HistoryStore::Access::read),
        notes_(project_, store_.state()),
        result_{.folder = relative_to(project_.root(), project_.migrations_folder())} {
    options_.online = options_.online || options_.rolling;
  }

  GenerateResult run(const StepsByDialect& to_note) {
    check_allowances(options_);
    throw_if_any(store_.problems());
    const std::vector<PackageFile> unstaged = unstaged_files(project_, store_.history());
    const bool plain = unstaged.empty() && !notes_.any_due() && asks_for_nothing_special(options_);
    const UpToDateCache up_to_date(project_, store_);
    if (plain && up_to_date.is_current()) return std::move(result_);

    Models models = project_.read_models();
    for (const Diagnostic& warning : models.warnings) project_.observer().warn(warning);
    LastGenerated last = last_generated(store_, models.plan);
    std::optional<Amendment> amendment;
    if (options_.amend) withdraw(amendment.emplace(project_.dialect(), store_.history()), last);
    const bool has_snapshot = !models.desired.order.empty() || !last.recorded.order.empty();
    const std::optional<SqlRequest> sql = ask_of_sql(models.desired, last, amendment);
    Changes steps = amendment ? amendment->steps() : Changes();
    append(steps, notes_.steps());
    History history = store_.history();
    HistoryUpdate update{.state = store_.state()};
    for (const PackageFile& file : unstaged) {
      history.add(file);
      update.added.push_back(file);
      result_.staged.push_back(file.name);
    }
    throw_if_any(ownership_violations(project_.dialect(), history.packages, models.desired));
    Request request = make_request(
        project_, store_.history(), std::move(models.desired), std::move(last), options_,
        options_.rehearse && !options_.amend ? Scope::changed_tables : Scope::every_table, steps);
    if (amendment) request.granted = amendment->hazards();

    const bool accounted_for = draft({project_, options_, history, request, sql ? &*sql : nullptr}, update);
    if (writes_ && accounted_for) {
      notes_.settle(update.state, to_note, last_file_after(history), result_.replaced);
      update.schema = std::move(request.record);
      if (sql && !update.schema) update.schema = schema_json(sql->models.schema, sql->models.order);
      if (has_snapshot) update.snapshot = models.plan.snapshot();
    }
    const bool settled =
        writes_ ? store_.commit(std::move(update)).empty() && accounted_for
                : !request.record && !sql_has_changed() && store_.listed() == checksums_of(history) &&
                      (!has_snapshot || store_.snapshot_record().holds(models.plan.snapshot()));
    if (plain && settled) up_to_date.remember(models);
    return std::move(result_);
  }

  /// It needs no database.
  void look(Outlook& outlook) {
    if (!notes_.any_due() && options_.renames.empty() && UpToDateCache(project_, store_).is_current()) return;
    Models models = project_.read_models();
    LastGenerated last = last_generated(store_, models.plan);
    if (!last.exists()) return;
    if (project_.has_sql_schema() && sql_has_changed()) outlook.trouble = "lacks changes of the schema";
    ask_of_sql(models.desired, last, {});
    Changes steps = notes_.steps();
    outlook.steps_to_note = steps_to_note(project_.dialect(), store_.history(), last.recorded.schema,
                                          models.desired, options_, steps);
    append(steps, outlook.steps_to_note);
    if (!make_request(project_, store_.history(), std::move(models.desired), std::move(last), {},
                      Scope::changed_tables, steps)
             .changes()
             .empty())
      outlook.trouble = "lacks changes of the models";
  }

 private:
  [[nodiscard]] std::string last_file_after(const History& history) const {
    if (!result_.files.empty()) return result_.files.back().name;
    return history.application.empty() ? "" : history.application.back().name;
  }

  [[nodiscard]] bool sql_has_changed() const { return store_.state().sql.digest != project_.schema_digest(); }

  std::optional<SqlRequest> ask_of_sql(const Desired& models, LastGenerated& last,
                                       const std::optional<Amendment>& amendment) {
    if (!project_.has_sql_schema()) return std::nullopt;
    if (options_.from_db) {
      throw Error({.code = "bad-option",
                   .message = "--from-db compares only models with a database",
                   .hint = "`varve pull --sql` writes a baseline for what the history lacks"});
    }
    SqlRecord recorded = store_.state().sql;
    if (amendment) recorded.parts.insert(amendment->retired().begin(), amendment->retired().end());
    SqlRequest request = make_sql_request(project_, models, std::move(recorded), options_, last.recorded);
    if (amendment) request.amended = amendment->steps();
    return request;
  }

  void withdraw(const Amendment& amendment, LastGenerated& last) {
    amendment.take_back(last.recorded);
    result_.replaced = amendment.files();
    store_.withdraw(result_.replaced.size());
  }

  /// Returns whether the history, with the new files, accounts for the models, so that they may be recorded.
  bool draft(const GenerateContext& context, HistoryUpdate& update) {
    const Request& request = context.request;
    const bool is_first = !request.has_before && context.history.application.empty();
    const bool knows_before = (request.has_before || is_first) && !request.intent.catch_up;
    const bool sql_has_work = context.sql != nullptr && (sql_has_changed() || !context.sql->renames.empty());
    if (options_.check && knows_before) {
      result_.files = outline(request, request.changes());
      const bool in_doubt =
          sql_has_work || request.trust == Trust::snapshot_changed || request.trust == Trust::files_changed;
      if (!in_doubt || !result_.up_to_date()) return false;
    }
    const bool has_work = sql_has_work || options_.amend || !knows_before || is_first ||
                          !update.added.empty() || !request.changes().empty();
    if (!has_work && request.trust == Trust::full) return true;

    warn_of_widened_indexes(context);
    Drafts drafts;
    if (!options_.rehearse) {
      drafts = draft_unrehearsed(context);
    } else if (std::optional<Rehearsal> rehearsal = open_rehearsal(project_, has_work)) {
      RehearsedDrafts rehearsed = draft_rehearsed(context, *rehearsal);
      result_.adopted = adopt(update.state, request, rehearsed.remaining);
      if (request.trust == Trust::snapshot_lost && !request.intent.catch_up)
        refuse_to_adopt_changes(request, context.history, rehearsal->db().introspect(), result_.adopted);
      drafts = std::move(rehearsed.drafts);
      if (context.sql != nullptr) update.state.sql = std::move(rehearsed.sql);
    } else {
      return false;
    }
    if (!project_.profile().empty()) warn_of_buddy_hazards(project_, drafts.planned);
    append(update.added, std::move(drafts.files));
    result_.files = std::move(drafts.planned);
    return true;
  }

  GenerateOptions options_;
  Project project_;
  bool writes_;
  HistoryStore store_;
  Notes notes_;
  GenerateResult result_;
};

/// A URL that was given goes to the dialect that it is for.
Context for_dialect(Context context, Dialect dialect) {
  context.dialect = name_of(dialect);
  for (std::string* url : {&context.url, &context.scratch_url}) {
    if (!url->empty() && parse_url(*url, "the URL").dialect != dialect) url->clear();
  }
  return context;
}

Outlook outlook_of(Context context, const GenerateOptions& options) {
  context.observer = nullptr;
  Outlook outlook;
  try {
    Generation(context, {.check = true, .renames = options.renames}).look(outlook);
  } catch (const Error& error) {
    outlook.trouble = "cannot be compared with the models: " + error.diagnostics().front().message;
  }
  return outlook;
}

Diagnostic dialect_behind(Dialect dialect, const std::string& trouble) {
  return as_warning(
      {.code = "dialect-behind",
       .message = fmt::format("the history for {} {}", name_of(dialect), trouble),
       .hint = fmt::format("run `varve generate --dialect {}`, or `varve generate --all-dialects`",
                           name_of(dialect))});
}

/// A history that is behind may have nothing to amend.
GenerateResult follow_suit(const Context& context, GenerateOptions options) {
  try {
    return Generation(context, options).run({});
  } catch (const Error& error) {
    if (error.diagnostics().front().code != "cannot-amend") throw;
  }
  options.amend = false;
  return Generation(context, options).run({});
}

}  // namespace

GenerateResult generate(const Context& context, const GenerateOptions& options) {
  const Project project(context);
  StepsByDialect to_note;
  std::vector<Diagnostic> behind;
  for (const OtherHistory& other : other_histories(project)) {
    Outlook outlook = outlook_of(for_dialect(context, other.dialect), options);
    to_note[other.dialect] = std::move(outlook.steps_to_note);
    if (!outlook.trouble.empty()) behind.push_back(dialect_behind(other.dialect, outlook.trouble));
  }
  const bool shares_scratch_url = options.all_dialects && !to_note.empty() && !context.scratch_url.empty();
  GenerateResult result =
      Generation(shares_scratch_url ? for_dialect(context, project.dialect()) : context, options)
          .run(to_note);
  if (options.all_dialects) {
    for (const auto& [dialect, steps] : to_note)
      result.other_dialects.push_back(follow_suit(for_dialect(context, dialect), options));
  } else {
    for (const Diagnostic& warning : behind) project.observer().warn(warning);
  }
  return result;
}

}  // namespace varve
