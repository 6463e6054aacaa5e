#include "source/typescript/module_loader.hpp"

#include <utility>

#include "base/hash.hpp"
#include "base/values.hpp"

namespace varve::models {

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
