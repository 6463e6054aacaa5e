#include "source/typescript/model_set.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <thread>
#include <utility>

#include "base/values.hpp"
#include "source/typescript/reader.hpp"

namespace varve::models {
namespace {

// Starting a thread for fewer files than this costs more than it saves.
constexpr std::size_t kFilesPerThread = 16;

/// One thread's share of the work.
class Worker {
 public:
  Worker(const ReadSource& read, Dialect dialect) : read_(read), dialect_(dialect), loader_(read) {}

  /// Brings `model`, which may be an earlier reading of its file, up to date. False if it already was.
  bool update(Model& model) {
    const std::string file = model.file;
    try {
      if (is_current(model)) return false;
      std::optional<std::string> text = read_(file);
      if (!text) {
        throw Error({.code = "no-model",
                     .message = "this model file cannot be opened",
                     .hint = "if it is a symbolic link, restore what it points to",
                     .location = Location{.file = file}});
      }
      std::string digest = digest_of(text);
      model = read_model(file, std::move(*text), loader_, dialect_);
      model.sources[file] = std::move(digest);
      // An error may come from the disk rather than from the text, so a model with one is not cached.
      if (std::ranges::count(model.diagnostics, Severity::error, &Diagnostic::severity) > 0)
        model.sources.clear();
    } catch (const Error& error) {
      model = {.file = file, .diagnostics = error.diagnostics()};
    }
    return true;
  }

 private:
  bool is_current(const Model& model) {
    const std::string* own = find_in(model.sources, model.file);
    // The file itself is compared first: once it has changed, what it used to import is of no concern.
    if (own == nullptr || *own != digest_now(model.file)) return false;
    return std::ranges::all_of(
        model.sources, [this](const auto& source) { return digest_now(source.first) == source.second; });
  }

  const std::string& digest_now(const std::string& path) {
    if (const std::string* digest = find_in(seen_, path)) return *digest;
    return seen_.emplace(path, digest_of(read_(path))).first->second;
  }

  const ReadSource& read_;
  Dialect dialect_;
  ModuleLoader loader_;
  Digests seen_;
};

}  // namespace

ModelSet evaluate_models(const ReadSource& read, const std::vector<std::string>& files, Dialect dialect,
                         std::vector<Model> earlier) {
  std::map<std::string, Model*> earlier_by_file;
  for (Model& model : earlier) earlier_by_file[model.file] = &model;
  std::vector<Model> models;
  models.reserve(files.size());
  for (const std::string& file : files) {
    const auto last = earlier_by_file.extract(file);
    models.push_back(last.empty() ? Model{.file = file} : std::move(*last.mapped()));
  }

  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    Worker worker(read, dialect);
    std::size_t evaluated = 0;
    for (std::size_t i = next++; i < models.size(); i = next++)
      evaluated += worker.update(models[i]) ? 1U : 0U;
    return evaluated;
  };
  const std::size_t threads =
      std::min<std::size_t>(std::thread::hardware_concurrency(), files.size() / kFilesPerThread);
  std::vector<std::future<std::size_t>> helpers;
  // With both launch policies, if no thread can be started, `get` does the work on this one.
  while (helpers.size() + 1 < threads)
    helpers.push_back(std::async(std::launch::async | std::launch::deferred, work));
  std::size_t evaluated = work();
  for (std::future<std::size_t>& helper : helpers) evaluated += helper.get();
  return {std::move(models), evaluated};
}

}  // namespace varve::models
