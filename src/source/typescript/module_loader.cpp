#include "source/typescript/module_loader.hpp"

#include <array>
#include <optional>
#include <utility>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "base/values.hpp"

namespace varve::models {
namespace {

// The aliases in the `tsconfig.json` of Stacks' scaffold.
constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kAliases{{
    {"~/", ""},
    {"@/", "resources/"},
    {"Actions/", "app/Actions/"},
    {"Commands/", "app/Commands/"},
    {"Jobs/", "app/Jobs/"},
    {"Middleware/", "app/Middleware/"},
    {"Models/", "app/Models/"},
    {"Notifications/", "app/Notifications/"},
}};

std::optional<std::string> target_of(std::string_view importer, std::string_view specifier) {
  if (specifier == "." || specifier == ".." || specifier.starts_with("./") || specifier.starts_with("../")) {
    return std::string(importer.substr(0, importer.rfind('/') + 1)).append(specifier);
  }
  for (const auto& [alias, folder] : kAliases) {
    if (specifier.starts_with(alias)) return std::string(folder).append(specifier.substr(alias.size()));
  }
  return std::nullopt;
}

std::string normalise(std::string_view path) {
  std::vector<std::string_view> steps;
  for (const std::string_view step : split(path, '/')) {
    if (step == ".." && !steps.empty() && steps.back() != "..") {
      steps.pop_back();
    } else if (!step.empty() && step != ".") {
      steps.push_back(step);
    }
  }
  return (path.starts_with('/') ? "/" : "") + join(steps, "/");
}

}  // namespace

std::vector<std::string> import_candidates(std::string_view importer, std::string_view specifier) {
  const std::optional<std::string> target = target_of(importer, specifier);
  if (!target) return {};
  const std::string path = normalise(*target);
  if (path.ends_with(".ts") || path.ends_with(".mts") || path.ends_with(".mjs") || path.ends_with(".json")) {
    return {path};
  }
  // In TypeScript, an import of `a.js` can mean the source file `a.ts`.
  if (path.ends_with(".js")) return {path, path.substr(0, path.size() - 2) + "ts"};
  const std::string index = normalise(*target + "/index");
  if (specifier.ends_with('/') || specifier.ends_with('.')) return {index + ".ts", index + ".js"};
  return {path + ".ts", path + ".js", index + ".ts", index + ".js"};
}

const ModuleLoader::Loaded& ModuleLoader::load(const std::string& path) {
  if (const Loaded* known = find_in(loaded_, path)) return *known;
  std::optional<std::string> text = read_(path);
  Loaded loaded{.digest = digest_of(text)};
  if (text) {
    if (path.ends_with(".json")) text->insert(0, "export default ");
    loaded.module = std::make_unique<Module>(path, std::move(*text));
  }
  return loaded_[path] = std::move(loaded);
}

std::string digest_of(const std::optional<std::string>& text) { return text ? sha256(*text) : ""; }

}  // namespace varve::models
