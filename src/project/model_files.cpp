#include "project/model_files.hpp"

#include <fmt/core.h>

#include <set>
#include <utility>

#include "base/diagnostic.hpp"
#include "base/encoding.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "io/files.hpp"
#include "project/project.hpp"
#include "source/typescript/assemble.hpp"
#include "source/typescript/file_rules.hpp"
#include "source/typescript/model_codec.hpp"
#include "source/typescript/model_set.hpp"
#include "source/typescript/module_loader.hpp"

namespace varve {
namespace {

// Evaluating a few models again is quicker than storing them all.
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

std::vector<std::string> files_in_scope(const Project& project) {
  std::vector<std::vector<std::string>> roots;
  for (const std::string& folder : project.model_roots())
    roots.push_back(list_model_files(project.root(), folder));
  return in_reading_order(roots);
}

/// Each cached model names its own sources, so the slot needs no key.
std::vector<models::Model> evaluate_through(const Cache& cache, const std::string& slot,
                                            const std::string& root, const std::vector<std::string>& files,
                                            Dialect dialect, const Digests& known = {}) {
  std::vector<models::Model> earlier = models::decode(cache.load(slot, "").value_or(""));
  models::ModelSet set =
      models::evaluate_models(source_reader(root), files, dialect, std::move(earlier), known);
  if (set.evaluated > files.size() / kModelsStoredPerEvaluation)
    cache.store(slot, "", models::encode(set.models));
  return std::move(set.models);
}

std::string slot_for(std::string_view what, const Project& project) {
  return fmt::format("{} {} {}", what, name_of(project.dialect()), project.root());
}

std::string fingerprint_of(Dialect dialect, const std::vector<std::string>& files, const Digests& sources) {
  Sha256 hash;
  hash.add_field(name_of(dialect)).add_field(join(files, "\n"));
  for (const auto& [path, digest] : sources) hash.add_field(path).add_field(digest);
  return hash.finish();
}

/// Leaves `model_sources` what it needs: the fingerprint, then the imports that were looked for.
void remember(const Project& project, const std::vector<std::string>& files, Digests sources,
              const std::string& fingerprint) {
  for (const std::string& file : files) sources.erase(file);
  std::string entry = fingerprint;
  for (const auto& [path, digest] : sources) entry += '\0' + path;
  const std::string slot = slot_for("model sources", project);
  if (project.cache().load(slot, "") != entry) project.cache().store(slot, "", entry);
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

std::vector<ModelFacts> model_facts(const std::string& root, const std::string& folder, const Cache& cache) {
  const std::vector<std::string> files = in_reading_order({list_model_files(root, folder)});
  const std::string slot = fmt::format("model facts {} {}", root, folder);
  return models::facts_of(evaluate_through(cache, slot, root, files, Dialect::sqlite));
}

Models Project::read_models(const Digests& known) const {
  const std::vector<std::string> files = files_in_scope(*this);
  std::vector<models::Model> evaluated =
      evaluate_through(cache(), slot_for("models", *this), root(), files, dialect(), known);
  Digests sources;
  for (models::Model& model : evaluated) sources.merge(model.sources);

  PlanReading reading = models::assemble(std::move(evaluated), dialect(), source_reader(root()));
  if (reading.plan.tables.empty()) {
    throw Error({.code = "no-models",
                 .message = fmt::format("there is no model in {}", relative_to(root(), models_folder())),
                 .hint = "run this in the project's folder, or start with `varve init` or `varve pull`"});
  }
  drop_warnings_of_other_roots(*this, reading.warnings);
  std::string fingerprint = fingerprint_of(dialect(), files, sources);
  remember(*this, files, std::move(sources), fingerprint);
  return {std::move(reading.plan), std::move(reading.origins), std::move(reading.warnings),
          std::move(fingerprint)};
}

ModelSources Project::model_sources() const {
  const std::optional<std::string> entry = cache().load(slot_for("model sources", *this), "");
  if (!entry) return {};
  const std::vector<std::string_view> remembered = split(*entry, '\0');
  const std::vector<std::string> files = files_in_scope(*this);
  std::vector<std::string> paths = files;
  paths.insert(paths.end(), remembered.begin() + 1, remembered.end());

  ModelSources sources;
  try {
    const ReadSource read = source_reader(root());
    for (const std::string& path : paths) sources.digests.emplace(path, models::digest_of(read(path)));
  } catch (const Error&) {
    return sources;  // `read_models` reports it, if that file still matters.
  }
  // After any change the imports may be others, which only evaluating can tell.
  if (fingerprint_of(dialect(), files, sources.digests) == remembered.front())
    sources.fingerprint = remembered.front();
  return sources;
}

}  // namespace varve
