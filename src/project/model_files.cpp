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
#include "project/source_cache.hpp"
#include "source/typescript/file_rules.hpp"

namespace varve {
namespace {

std::vector<std::string> model_files_in(const Project& project, const std::vector<std::string>& folders) {
  std::vector<std::vector<std::string>> files;
  files.reserve(folders.size());
  for (const std::string& folder : folders) files.push_back(list_model_files(project.root(), folder));
  return in_reading_order(files);
}

ModelCache cache_for(const Project& project, const std::vector<std::string>& folders) {
  const Cache::Key key{"models", project.root(), std::string(name_of(project.dialect())),
                       join(folders, "\n")};
  return {.stored = project.cache().load(key).value_or(""),
          .store = [&project, key](std::string bytes) { project.cache().store(key, std::move(bytes)); }};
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
  std::vector<std::string> files = files_below(folder, is_model_file_name);
  for (std::string& file : files) file = relative_to(root, file);
  return files;
}

std::vector<std::string> Project::model_files() const { return model_files_in(*this, model_roots()); }

const std::vector<ModelFacts>& Project::model_facts(const std::string& folder) const {
  auto& known = state_->models_by_folder;
  if (const auto* facts = find_in(known, folder)) return *facts;
  const std::vector<std::string> files = model_files_in(*this, {folder});
  if (files.empty()) return known[folder];
  const SourceCache entry(*this, {"facts of models"}, files);
  if (const std::optional<std::string> bytes = entry.load()) return known[folder] = decode_facts(*bytes);
  FactsOfModels read = read_facts(source_reader(root()), files, dialect(), cache_for(*this, {folder}));
  if (read.sources) entry.store(std::move(*read.sources), encode_facts(read.facts));
  return known[folder] = std::move(read.facts);
}

Models Project::read_models() const {
  const std::vector<std::string> folders = model_roots();
  Models models = varve::read_models(source_reader(root()), model_files_in(*this, folders), dialect(),
                                     cache_for(*this, folders));
  if (models.desired.order.empty() && !has_sql_schema()) {
    throw Error({.code = "no-models",
                 .message = fmt::format("there is no model in {}", relative_to(root(), models_folder())),
                 .hint = "run this in the project's folder, or start with `varve init` or `varve pull`"});
  }
  drop_warnings_of_other_roots(*this, models.warnings);
  return models;
}

}  // namespace varve
