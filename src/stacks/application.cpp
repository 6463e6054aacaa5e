#include "stacks/application.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.hpp"
#include "io/files.hpp"

namespace varve::stacks {

const std::vector<ModelFacts>& Application::default_models() const { return models_in(defaults_folder()); }

std::string Application::defaults_folder() const {
  return join_path(root, "storage/framework/defaults/app/Models");
}

std::optional<Setting> Application::setting(std::string_view name,
                                            const std::vector<std::string>& keys) const {
  return read_setting(read, fmt::format("config/{}.ts", name), keys, variable);
}

bool is_stacks_application(const std::string& root) {
  if (is_file(join_path(root, "buddy"))) return true;
  const std::string text = read_text(join_path(root, "package.json")).value_or("");
  if (text.find("\"stacks\"") == std::string::npos) return false;
  const JsonDocument manifest(text, "package.json");
  const auto kinds = {"dependencies", "devDependencies", "peerDependencies"};
  return std::ranges::any_of(kinds, [&](const char* kind) {
    const std::optional<Json> dependencies = manifest.root().find(kind);
    return dependencies && dependencies->find("stacks");
  });
}

}  // namespace varve::stacks
