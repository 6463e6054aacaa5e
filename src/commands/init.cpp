#include "commands/init.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "commands/sql_starter.hpp"
#include "io/files.hpp"
#include "project/buddy_steps.hpp"
#include "project/model_files.hpp"
#include "project/project.hpp"
#include "project/settings.hpp"

namespace varve {

// The files of starter/, which the build embeds.
extern const std::string_view kFirstModel;
extern const std::string_view kModelTypes;
extern const std::string_view kGlobalTypes;
extern const std::string_view kStacksTypes;
extern const std::string_view kCompilerSettings;

namespace {

std::string settings_text(const Project& project, const Context& context) {
  // Left unsaid, the dialect goes on following DB_CONNECTION from one machine to the next.
  const bool chosen = !context.dialect.empty() || !context.url.empty();
  return fmt::format(R"(# Flags beat the environment, which beats .env files, which beat this file.
version = 1
{}dialect = "{}"
# handwritten = "forbid"

# [paths]
# models = "app/Models"
# migrations = "database/migrations"
)",
                     chosen ? "" : "# ", chosen ? name_of(project.dialect()) : "postgres");
}

/// Beside a history, a made-up model would claim one of its tables or add a stray one. Beside the
/// framework's default models, it would take them out of scope.
bool wants_first_model(const Project& project) {
  const auto is_migration = [](const FolderEntry& entry) { return entry.name.ends_with(".sql"); };
  const auto has_models = [&](const std::string& folder) {
    return !list_model_files(project.root(), folder).empty();
  };
  return std::ranges::none_of(project.model_roots(), has_models) &&
         std::ranges::none_of(list_folder(project.migrations_folder()), is_migration);
}

/// Beside models or a history, the file has only its opening comment.
void offer_first_sql(const Project& project, const auto& offer) {
  const std::string path = join_path(project.root(), schema_path_of(project));
  const bool is_first = wants_first_model(project);
  const std::string_view text = is_first ? kFirstTable : kFirstTable.substr(0, kFirstTable.find("CREATE"));
  if (path.ends_with(".sql")) {
    offer(parent_of(path), path.substr(path.rfind('/') + 1), text);
  } else if (list_folder(path).empty()) {
    offer(path, is_first ? kFirstTableFile : "schema.sql", text);
  }
}

}  // namespace

InitResult init(const Context& context, const InitOptions& options) {
  const Project project(context);
  InitResult result;
  const auto offer = [&](const std::string& folder, std::string_view name, std::string_view text) {
    const std::string path = join_path(folder, name);
    const bool exists = is_file(path) || is_folder(path);
    if (!exists) replace_file(path, text);
    (exists ? result.kept : result.written).push_back(relative_to(project.root(), path));
  };

  const std::string& models = project.models_folder();
  const bool in_stacks = !project.profile().empty();
  offer(project.root(), kSettingsFile, settings_text(project, context));
  if (options.sql || project.has_sql_schema()) {
    if (add_schema_setting(project) && result.written.empty())
      result.written = std::exchange(result.kept, {});
    offer_first_sql(project, offer);
  } else {
    if (wants_first_model(project)) offer(models, "User.ts", kFirstModel);
    offer(models, "varve.d.ts", std::string(kModelTypes).append(in_stacks ? kStacksTypes : kGlobalTypes));
    // An editor only sees the declarations from a model when a tsconfig.json takes in both.
    if (!is_file(join_path(project.root(), "tsconfig.json")))
      offer(models, "tsconfig.json", kCompilerSettings);
  }
  for (const Diagnostic& step : buddy_steps(project)) project.observer().warn(step);
  return result;
}

}  // namespace varve
