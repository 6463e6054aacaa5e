// Where a project keeps the history and the snapshot of its dialect.

#include <fmt/core.h>

#include "engine/rules/dialect_marks.hpp"
#include "io/files.hpp"
#include "project/history_folder.hpp"
#include "project/project_state.hpp"

namespace varve {
namespace {

constexpr std::string_view kUsualMigrations = "database/migrations";
constexpr std::string_view kUsualSnapshots = "storage/framework/database";
constexpr std::string_view kWaiver = "STACKS_ALLOW_DIALECT_MISMATCH";

/// A folder that Stacks' query builder is configured with, or nothing.
std::string configured_folder(const stacks::Application* stacks, const std::string& key) {
  const std::optional<Setting> setting =
      stacks != nullptr ? stacks->setting("query-builder", {key}) : std::nullopt;
  return setting && setting->kind == Setting::Kind::text ? setting->text : "";
}

bool waives_dialect_check(const Project& project) {
  return project.environment().flag(kWaiver).value_or(false);
}

/// Whose history the files directly in `flat` are, by the best evidence that there is.
Dialect owner_of(const Project& project, const std::string& flat, const DatabaseChoice& database,
                 bool flagged) {
  const Dialect wanted = project.dialect();
  if (const std::optional<Dialect> recorded = recorded_dialect(flat)) return *recorded;
  if (!holds_migrations(flat) || waives_dialect_check(project)) return wanted;
  if (const std::optional<Dialect> written = written_dialect(flat, wanted)) return *written;
  if (const auto other = dialect_by_snapshot(flat, parent_of(project.snapshot_file()), wanted)) return *other;
  if (!flagged || is_file(project.snapshot_file())) return wanted;
  const Dialect configured = database.configured_dialect().value_or(wanted);
  return is_folder(join_path(flat, name_of(configured))) ? wanted : configured;
}

Diagnostic wrong_history(const Project& project, const std::string& folder, Dialect owner) {
  return {
      .code = "dialect-mismatch",
      .message = fmt::format("the history in {} is written for {}, but the dialect is {}",
                             relative_to(project.root(), folder), name_of(owner), name_of(project.dialect())),
      .hint = fmt::format("set DB_CONNECTION={}, or start a history for {} in a folder of its own with "
                          "`varve regenerate {}`",
                          name_of(owner), name_of(project.dialect()), name_of(project.dialect()))};
}

void refuse_foreign_sql(const Project& project, const Migration& file) {
  const std::string sql = file.text ? *file.text : opening_of(file.path);
  if (author_of(sql) == Author::varve) return;
  for (const DialectMark& mark : dialect_marks(project.dialect(), sql)) {
    if (mark.suits(project.dialect())) continue;
    const auto begin = static_cast<std::size_t>(mark.words.data() - sql.data());
    throw Error(
        {.code = "dialect-mismatch",
         .message = fmt::format("`{}` is written for {}, but the dialect is {}", mark.words,
                                name_of(mark.dialect), name_of(project.dialect())),
         .hint = fmt::format("check DB_CONNECTION; {}=1 runs the file regardless", kWaiver),
         .location = locate(relative_to(project.root(), file.path), sql, begin, begin + mark.words.size())});
  }
}

}  // namespace

const std::string& Project::snapshot_file() const {
  if (state_->snapshot_file.empty()) {
    std::string folder = environment().get("DB_SNAPSHOT_PATH").value_or(settings().snapshots);
    if (folder.empty()) folder = configured_folder(state_->stacks.get(), "snapshotDir");
    state_->snapshot_file = snapshot_path(state_->path(folder, kUsualSnapshots), dialect());
  }
  return state_->snapshot_file;
}

const std::string& Project::migrations_folder() const {
  std::string& folder = state_->migrations_folder;
  if (!folder.empty()) return folder;

  // Stacks' own settings name the very folder, with no subfolder per dialect.
  std::string exact = environment().get("DB_MIGRATIONS_PATH").value_or("");
  if (exact.empty() && settings().migrations.empty())
    exact = configured_folder(state_->stacks.get(), "migrationDir");
  if (!exact.empty() && state_->path(exact, "") != real_path(join_path(root(), kUsualMigrations))) {
    const std::string chosen = state_->path(exact, "");
    std::optional<Dialect> owner = recorded_dialect(chosen);
    if (!owner && !waives_dialect_check(*this)) owner = written_dialect(chosen, dialect());
    if (owner && *owner != dialect()) throw Error(wrong_history(*this, chosen, *owner));
    return folder = chosen;
  }

  const std::string flat = state_->path(exact.empty() ? settings().migrations : "", kUsualMigrations);
  const std::string own = join_path(flat, name_of(dialect()));
  if (is_folder(own)) return folder = own;
  const Dialect owner = owner_of(*this, flat, state_->database(), !state_->context.dialect.empty());
  if (owner == dialect()) return folder = flat;
  state_->only_history = owner;
  return folder = own;
}

void Project::check_dialect(std::span<const Migration> pending) const {
  const std::string& folder = migrations_folder();
  if (const std::optional<Dialect> owner = state_->only_history; owner && !is_folder(folder)) {
    throw Error(wrong_history(*this, parent_of(folder), *owner));
  }
  if (!state_->stacks || waives_dialect_check(*this)) return;
  for (const Migration& file : pending) refuse_foreign_sql(*this, file);
}

}  // namespace varve
