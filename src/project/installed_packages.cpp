#include "project/installed_packages.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/json.hpp"
#include "base/values.hpp"
#include "io/files.hpp"
#include "project/settings.hpp"

namespace varve {
namespace {

constexpr std::string_view kManifest = "storage/framework/discovered-packages.json";

std::optional<Json> object_at(const Json& parent, std::string_view key) {
  const std::optional<Json> member = parent.find(key);
  return member && member->type() == Json::Type::object ? member : std::nullopt;
}

std::vector<std::string> migration_folders(const std::optional<Json>& stacks) {
  const std::optional<Json> declared = stacks ? stacks->find("migrations") : std::nullopt;
  if (!declared || declared->type() == Json::Type::null) return {"database/migrations"};
  if (declared->type() == Json::Type::string) return {declared->string()};
  return declared->strings();
}

class Discovery {
 public:
  explicit Discovery(const Project& project) : project_(project) {}

  std::vector<Package> run() && {
    for (const PackagePath& listed : project_.settings().packages) add_listed(listed);
    search_dependencies();
    search_pantry();
    read_manifest();
    return std::move(packages_);
  }

 private:
  [[nodiscard]] std::string path(std::string_view relative) const {
    return join_path(project_.root(), relative);
  }

  void add(Package package) {
    if (find_named(packages_, package.name) == nullptr && !contains(unwanted_, package.name)) {
      packages_.push_back(std::move(package));
    }
  }

  void add_listed(const PackagePath& listed) {
    const std::string root = real_path(path(listed.path));
    const std::string file = join_path(root, "package.json");
    const JsonDocument manifest(read_text(file).value_or("{}"), relative_to(project_.root(), file));
    std::string name = manifest.root().string_at("name");
    if (name.empty()) name = root.substr(root.rfind('/') + 1);

    std::string problem;
    if (find_named(packages_, name) != nullptr) problem = fmt::format("is a second package named `{}`", name);
    if (root == project_.root()) problem = "is the application itself";
    if (!is_folder(root)) problem = "is no folder";
    if (!problem.empty()) {
      throw Error({.code = "bad-package",
                   .message = fmt::format("`{}` {}", listed.path, problem),
                   .hint = "list each package's folder once, relative to varve.toml",
                   .location = listed.listed_at});
    }
    add({name, root, migration_folders(object_at(manifest.root(), "stacks"))});
  }

  void consider(const std::string& folder) {
    const std::string file = join_path(folder, "package.json");
    const std::string text = read_text(path(file)).value_or("");
    if (text.find("\"stacks\"") == std::string::npos) return;
    const JsonDocument manifest(text, file);
    const std::optional<Json> stacks = object_at(manifest.root(), "stacks");
    const std::string name = manifest.root().string_at("name");
    if (stacks && !name.empty()) add({name, real_path(path(folder)), migration_folders(stacks)});
  }

  void search_dependencies() {
    const JsonDocument manifest(read_text(path("package.json")).value_or("{}"), "package.json");
    if (const auto stacks = object_at(manifest.root(), "stacks"))
      unwanted_ = stacks->strings_at("dont-discover");
    for (const char* kind : {"dependencies", "devDependencies", "peerDependencies"}) {
      const std::optional<Json> dependencies = object_at(manifest.root(), kind);
      if (!dependencies) continue;
      for (const auto& [name, version] : dependencies->members()) consider("node_modules/" + name);
    }
  }

  void search_pantry() {
    if (!is_folder(path("pantry"))) return;
    const std::vector<FolderEntry> entries = list_folder(path("pantry"));
    for (const FolderEntry& entry : entries) consider("pantry/" + entry.name);
    for (const FolderEntry& scope : entries) {
      if (!scope.is_folder || !scope.name.starts_with('@')) continue;
      for (const FolderEntry& entry : list_folder(path("pantry/" + scope.name))) {
        consider(fmt::format("pantry/{}/{}", scope.name, entry.name));
      }
    }
  }

  // Stacks writes this file for itself and passes over a broken one, so that stops nothing here either.
  void read_manifest() {
    const std::optional<std::string> text = read_text(path(kManifest));
    if (!text) return;
    try {
      const JsonDocument manifest(*text, std::string(kManifest));
      for (const auto& [name, entry] : manifest.root().members_at("packages")) {
        const std::string root = entry.string_at("root");
        if (!root.empty() && is_folder(path(root)))
          add({name, real_path(path(root)), migration_folders(entry)});
      }
    } catch (const Error& error) {
      project_.observer().warn(as_warning(error.diagnostics().front()));
    }
  }

  const Project& project_;
  std::vector<std::string> unwanted_;
  std::vector<Package> packages_;
};

}  // namespace

std::vector<Package> installed_packages(const Project& project) { return Discovery(project).run(); }

}  // namespace varve
