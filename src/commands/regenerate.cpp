#include "commands/regenerate.hpp"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "apply/source.hpp"
#include "author/hand_edits.hpp"
#include "author/notes.hpp"
#include "author/request.hpp"
#include "author/squash.hpp"
#include "base/text.hpp"
#include "history/schema_record.hpp"

namespace varve {
namespace {

std::vector<std::string> data_statements(Dialect dialect, std::span<const ApplicationFile> files) {
  constexpr std::size_t kShown = 100;
  std::vector<std::string> statements;
  for (const ApplicationFile& file : files) {
    const Header header = read_header(file);
    if (header.author == Author::varve && !is_edited(dialect, file)) continue;
    for_each_statement(dialect, file, [&](const SourceStatement& statement) {
      if (!leaves_data(dialect, statement.sql, header.changes)) return;
      std::size_t end = std::min(statement.sql.size(), kShown);
      while (end < statement.sql.size() && character_count(statement.sql.substr(end, 1)) == 0) ++end;
      statements.push_back(fmt::format("{}:{}: {}{}", file.name, statement.line,
                                       replace_all(statement.sql.substr(0, end), "\n", " "),
                                       end < statement.sql.size() ? " ..." : ""));
    });
  }
  return statements;
}

[[noreturn]] void refuse_without_force(const RegenerateResult& result) {
  std::string message =
      fmt::format("this would move {} to the archive", counted(result.archived.size(), "migration"));
  if (!result.data_statements.empty()) {
    message += ", and a fresh database would no longer run:\n    " + join(result.data_statements, "\n    ");
  }
  throw Error({.code = "needs-force",
               .message = std::move(message),
               .hint = "see the result with --dry-run, then pass --force"});
}

/// A squash changes no schema, so tables that only the models have wait for `generate`.
void warn_of_models_ahead(const Project& project, const HistoryStore& store, Models models) {
  const Changes pending =
      make_request(project, store.history(), std::move(models.desired), last_generated(store, models.plan),
                   {}, Scope::changed_tables, Notes(project, store.state()).steps())
          .changes();
  if (pending.empty()) return;
  project.observer().warn(
      as_warning({.code = "out-of-date",
                  .message = fmt::format("the models call for {} that the history does not make",
                                         counted(pending.size(), "change")),
                  .hint = "run `varve generate` to append them"}));
}

/// Nothing if there is no history to squash.
std::optional<RegenerateResult> squash_history(const Context& context, const RegenerateOptions& options) {
  const Project project(context);
  HistoryStore store(project, options.dry_run ? HistoryStore::Access::read : HistoryStore::Access::write);
  throw_if_any(store.problems());
  const History& history = store.history();
  if (history.application.empty()) return std::nullopt;

  const bool takes_all = options.replace_unmarked || options.only_existing_tables;
  const SquashRange range = takes_all ? SquashRange{.replaced = history.application}
                                      : after_boundary(project.dialect(), history.application);
  RegenerateResult result{.folder = relative_to(project.root(), project.migrations_folder())};
  if (range.replaced.empty()) return result;
  for (const ApplicationFile& file : range.replaced) result.archived.push_back(file.name);
  result.data_statements = data_statements(project.dialect(), range.replaced);
  if (!options.force && !options.dry_run) refuse_without_force(result);

  const LastGenerated last = last_generated(store, project.dialect());
  // A snapshot that another tool wrote is for `generate` to take over, so it must still be noticed then.
  HistoryUpdate update{.archived = {range.replaced.begin(), range.replaced.end()},
                       .state = store.state(),
                       .covers_files = last.trust != Trust::snapshot_changed};
  if (last.trust != Trust::none) update.schema = schema_json(last.recorded.schema, last.recorded.order);
  if (last.exists() && !options.only_existing_tables) {
    Models models = project.read_models();
    if (!store.snapshot_record().text && !last.recorded.order.empty())
      update.snapshot = models.plan.snapshot(last.recorded, {});
    warn_of_models_ahead(project, store, std::move(models));
  }

  Drafts drafts = squash(project, history, range, last.recorded, store.state().sql);
  update.added = std::move(drafts.files);
  Regeneration& record = update.state.regenerations.emplace_back(Regeneration{.replaced = result.archived});
  for (const Migration& file : update.added) record.written.push_back(file.name);
  if (!options.dry_run) store.commit(std::move(update));
  result.files = std::move(drafts.planned);
  return result;
}

}  // namespace

RegenerateResult regenerate(const Context& context, const RegenerateOptions& options) {
  if (std::optional<RegenerateResult> squashed = squash_history(context, options))
    return std::move(*squashed);
  GenerateResult started =
      generate(context, {.dry_run = options.dry_run, .force = options.force, .catch_up = true});
  return {.folder = std::move(started.folder),
          .files = std::move(started.files),
          .staged = std::move(started.staged)};
}

}  // namespace varve
