#include "project/buddy_steps.hpp"

#include <algorithm>
#include <array>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "io/files.hpp"
#include "sql/lexer.hpp"

namespace varve {
namespace {

constexpr std::size_t kLargestScript = std::size_t{1} << 20U;

std::vector<std::string> deploy_files(const std::string& root) {
  std::vector<std::string> files{"config/cloud.ts", "package.json", "Dockerfile", "Procfile",
                                 ".gitlab-ci.yml"};
  for (const char* folder : {".github/workflows", "scripts"}) {
    for (const FolderEntry& entry : list_folder(join_path(root, folder))) {
      if (entry.name.ends_with(".yml") || entry.name.ends_with(".yaml") || entry.name.ends_with(".sh"))
        files.push_back(join_path(folder, entry.name));
    }
  }
  return files;
}

bool runs_buddy_migrate(std::string_view line) {
  const std::string_view text = trim(line);
  if (text.starts_with('#') || text.starts_with("//") || text.starts_with('*') || text.starts_with("/*") ||
      text.find("buddy") == std::string_view::npos)
    return false;
  constexpr auto kCommands = std::to_array<std::string_view>(
      {"buddy migrate", "buddy db:migrate", "cli.js migrate", "cli.ts migrate"});
  return std::ranges::any_of(kCommands, [text](std::string_view command) {
    const std::size_t at = text.find(command);
    return at != std::string_view::npos && !text.substr(at + command.size()).starts_with(':');
  });
}

}  // namespace

std::vector<Diagnostic> buddy_steps(const Project& project) {
  std::vector<Diagnostic> steps;
  if (project.profile().empty()) return steps;
  for (const std::string& file : deploy_files(project.root())) {
    const std::string path = join_path(project.root(), file);
    const std::string text = is_file(path) ? read_text(path, kLargestScript).value_or("") : "";
    std::uint32_t number = 0;
    for (const std::string_view line : split(text, '\n')) {
      ++number;
      if (!runs_buddy_migrate(line)) continue;
      // The line itself is not shown, since a deploy's commands may hold secrets.
      steps.push_back(
          as_warning({.code = "deploys-with-buddy",
                      .message = "this runs `buddy migrate`, which generates on its own, edits files and "
                                 "makes none of varve's checks",
                      .hint = "run `varve migrate` here; in a site's `preStart`, put `buddy db:backup "
                              "--before-migrations --out FOLDER` "
                              "before it, since Stacks adds that backup only before a `buddy` step",
                      .location = Location{.file = file, .line = number}}));
    }
  }
  return steps;
}

void warn_of_buddy_hazards(const Project& project, const std::vector<PlannedFile>& files) {
  if (!capabilities_of(project.dialect()).has_server) return;
  for (const PlannedFile& file : files) {
    const auto has_semicolon = [](const Token& token) {
      return token.kind != Token::Kind::symbol && !token.text.starts_with('$') &&
             token.text.find(';') != std::string_view::npos;
    };
    if (std::ranges::none_of(tokenize(project.dialect(), file.sql), has_semicolon) &&
        file.sql.find("\nDELIMITER ") == std::string::npos)
      continue;
    project.observer().warn(
        as_warning({.code = "unsafe-under-buddy",
                    .message = "a statement holds a semicolon, at which `buddy migrate` would cut it",
                    .hint = "apply this file with `varve migrate`",
                    .location = Location{.file = file.name}}));
  }
}

}  // namespace varve
