#include "project/model_files.hpp"

#include <fmt/core.h>

#include <set>
#include <utility>

#include "base/diagnostic.hpp"
#include "base/encoding.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "io/files.hpp"
#include "project/project_state.hpp"
#include "source/typescript/assemble.hpp"
#include "source/typescript/file_rules.hpp"
#include "source/typescript/model_codec.hpp"
#include "source/typescript/model_set.hpp"

namespace varve {
namespace {

// Storing this many models takes about as long as evaluating one, so a few changes are not worth storing.
constexpr std::size_t kModelsStoredPerEvaluation = 64;

void collect(const std::string& root, const std::string& folder, std::set<std::string>& visited,
             std::vector<std::string>& files) {
  if (!visited.insert(real_path(folder)).second) return;  // Symbolic links can lead in a circle.
  for (const FolderEntry& entry : list_folder(folder)) {
    if (entry.is_folder) {
      if (!entry.name.starts_with('.')) collect(root, join_path(folder, entry.name), visited, files);
    } else if (is_model_file_name(entry.name)) {
      files.push_back(relative_to(root, join_path(folder, entry.name)));
    }
  }
}

std::vector<std::string> model_files_in(const Project& project, const std::vector<std::string>& folders) {
  std::vector<std::vector<std::string>> files;
  files.reserve(folders.size());
  for (const std::string& folder : folders) files.push_back(list_model_files(project.root(), folder));
  return in_reading_order(files);
}

/// A cached model holds the digests of its own sources, and is evaluated again if any of them has changed.
std::vector<models::Model> evaluate_folders(const Project& project, const std::vector<std::string>& folders) {
  const std::vector<std::string> files = model_files_in(project, folders);
  const Cache::Key key{"models", project.root(), std::string(name_of(project.dialect())),
                       join(folders, "\n")};
  std::vector<models::Model> cached = models::decode(project.cache().load(key).value_or(""));
  models::ModelSet set =
      models::evaluate_models(source_reader(project.root()), files, project.dialect(), std::move(cached));
  if (set.evaluated > files.size() / kModelsStoredPerEvaluation)
    project.cache().store(key, models::encode(set.models));
  return std::move(set.models);
}

/// The framework's own models are not the application's to correct.
void drop_warnings_of_other_roots(const Project& project, std::vector<Diagnostic>& warnings) {
  for (const std::string& folder : project.model_roots()) {
    if (folder == project.models_folder()) continue;
    const std::string prefix = join_path(relative_to(project.root(), folder), "");
    std::erase_if(warnings, [&](const Diagnostic& each) {
      return each.location && each.location->file.starts_with(prefix);
    });
  }
}

}  // namespace

ReadSource source_reader(std::string root) {
  return [root = std::move(root)](const std::string& path) {
    try {
      std::optional<std::string> text = read_text(join_path(root, path), kLargestSource);
      if (text) text = with_line_feeds(std::move(*text));
      return text;
    } catch (const Error& error) {
      Diagnostic problem = error.diagnostics().front();
      problem.location = Location{.file = path};
      if (problem.code == "too-large")
        problem.hint = "a model, or a file that it imports, may have 4 MiB: split it";
      throw Error(std::move(problem));
    }
  };
}

std::vector<std::string> list_model_files(const std::string& root, const std::string& folder) {
  std::set<std::string> visited;
  std::vector<std::string> files;
  collect(root, folder, visited, files);
  return files;
}

std::vector<std::string> Project::model_files() const { return model_files_in(*this, model_roots()); }

const std::vector<ModelFacts>& Project::model_facts(const std::string& folder) const {
  auto& known = state_->models_by_folder;
  if (const auto* facts = find_in(known, folder)) return *facts;
  return known.emplace(folder, models::facts_of(evaluate_folders(*this, {folder}))).first->second;
}

Models Project::read_models() const {
  std::vector<models::Model> evaluated = evaluate_folders(*this, model_roots());
  Digests sources;
  for (models::Model& model : evaluated) sources.merge(model.sources);

  PlanReading reading = models::assemble(std::move(evaluated), dialect(), source_reader(root()));
  if (reading.plan.tables.empty()) {
    throw Error({.code = "no-models",
                 .message = fmt::format("there is no model in {}", relative_to(root(), models_folder())),
                 .hint = "run this in the project's folder, or start with `varve init` or `varve pull`"});
  }
  drop_warnings_of_other_roots(*this, reading.warnings);
  return {std::move(reading.plan), std::move(reading.origins), std::move(reading.warnings),
          std::move(sources)};
}

}  // namespace varve
