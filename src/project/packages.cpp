#include "project/packages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/printable.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "io/files.hpp"
#include "project/history_folder.hpp"
#include "project/installed_packages.hpp"

namespace varve {
namespace {

constexpr std::size_t kLongestName = 255;  // Of a file, and of the ledger's column.

[[noreturn]] void refuse_escape(const Package& package, std::string_view path) {
  throw Error(
      {.code = "package-escape",
       .message = fmt::format("the package `{}` keeps migrations at `{}`, which leads out of the package",
                              package.name, path),
       .hint = "a package's migrations must lie inside its own folder, also where links are followed"});
}

void require_inside(const Package& package, const std::string& path) {
  if (!join_path(real_path(path), "").starts_with(join_path(package.root, ""))) {
    refuse_escape(package, relative_to(package.root, path));
  }
}

/// Where one of a package's declared folders keeps the files for this dialect.
std::string folder_for(const Package& package, std::string_view declared, Dialect dialect) {
  const std::string path = replace_all(declared, "\\", "/");
  if (contains(split(path, '/'), "..")) refuse_escape(package, declared);
  const std::string flat =
      join_path(package.root, path.substr(std::min(path.find_first_not_of('/'), path.size())));
  const std::string own = join_path(flat, name_of(dialect));
  std::string folder = is_folder(own) ? own : flat;
  require_inside(package, folder);
  return folder;
}

std::string staged_name(const Package& package, std::string_view file) {
  const std::string flat_name = replace_all(replace_all(package.name, "/", "+"), "\\", "+");
  std::string name = fmt::format("9000000000-{}__{}", flat_name, file);
  if (name.size() > kLongestName || has_control_character(name)) {
    throw Error({.code = "bad-package",
                 .message = fmt::format("`{}` of the package `{}` cannot be given a name in the history",
                                        file, package.name),
                 .hint = "the staged name must fit 255 bytes, and hold no control character"});
  }
  return name;
}

bool serves_other_dialects(const std::string& folder) {
  return std::ranges::any_of(kDialects,
                             [&](Dialect each) { return is_folder(join_path(folder, name_of(each))); });
}

std::vector<PackageFile> files_of(const Project& project, const Package& package, std::string_view declared) {
  const std::string folder = folder_for(package, declared, project.dialect());
  if (!is_folder(folder)) return {};
  std::vector<PackageFile> files;
  for (const FolderEntry& entry : list_folder(folder)) {
    warn_if_ignored(entry, relative_to(project.root(), folder), project.observer());
    if (entry.is_folder || !entry.name.ends_with(".sql")) continue;
    const std::string path = join_path(folder, entry.name);
    require_inside(package, path);
    files.push_back(
        {{.name = staged_name(package, entry.name), .path = path, .checksum = checksum_of(path)}});
  }
  if (files.empty() && serves_other_dialects(folder)) {
    project.observer().warn({.code = "package-dialect",
                             .message = fmt::format("the package `{}` has migrations, but none for {}",
                                                    package.name, name_of(project.dialect())),
                             .hint = "its tables will be missing; ask its author for this dialect",
                             .severity = Severity::warning});
  }
  return files;
}

Diagnostic name_clash(const Project& project, const PackageFile& first, const PackageFile& second) {
  return {
      .code = "bad-package",
      .message = fmt::format("{} and {} would both be staged as {}", relative_to(project.root(), first.path),
                             relative_to(project.root(), second.path), first.name),
      .hint = "one of them needs another name"};
}

Diagnostic rewritten(const Project& project, const Package& package, const PackageFile& file) {
  return {.code = "package-rewritten",
          .message = fmt::format("the package `{}` has rewritten a migration that is staged as {}",
                                 package.name, file.name),
          .hint =
              "databases have run the staged text and would never run this one: go back to the package's "
              "earlier version, and ask its author to put the change in a new file",
          .location = Location{.file = relative_to(project.root(), file.path)}};
}

}  // namespace

void warn_of_package_files(const Project& project) {
  try {
    for (const Package& package : installed_packages(project)) {
      for (const std::string& folder : package.folders) files_of(project, package, folder);
    }
  } catch (const Error& error) {
    for (const Diagnostic& problem : error.diagnostics()) project.observer().warn(as_warning(problem));
  }
}

std::vector<PackageFile> unstaged_files(const Project& project, const History& history) {
  std::map<std::string, PackageFile> shipped;
  std::vector<Diagnostic> errors;
  for (const Package& package : installed_packages(project)) {
    std::vector<PackageFile> files;
    for (const std::string& folder : package.folders) append(files, files_of(project, package, folder));
    for (const PackageFile& file : files) {
      const PackageFile& first = shipped.emplace(file.name, file).first->second;
      const Migration* staged = history.find(file.name);
      if (first.checksum != file.checksum) {
        errors.push_back(name_clash(project, first, file));
      } else if (staged != nullptr && staged->checksum != file.checksum) {
        errors.push_back(rewritten(project, package, file));
      }
    }
  }
  throw_if_any(std::move(errors));

  std::vector<PackageFile> unstaged;
  for (auto& [name, file] : shipped) {
    if (history.find(name) == nullptr) unstaged.push_back(std::move(file));
  }
  return unstaged;
}

}  // namespace varve
