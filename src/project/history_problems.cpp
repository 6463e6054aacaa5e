#include "project/history_problems.hpp"

#include <fmt/core.h>

#include "apply/source.hpp"
#include "base/json_writer.hpp"
#include "base/printable.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "io/files.hpp"
#include "project/history_folder.hpp"

namespace varve {
namespace {

Location location_of(const Project& project, std::string_view name) {
  return {.file = relative_to(project.root(), join_path(project.migrations_folder(), name))};
}

/// Where the engine has such guards, `buddy migrate` adds them to files in place.
bool has_stacks_guards(const Project& project, const Migration& file) {
  if (!capabilities_of(project.dialect()).add_column_if_not_exists) return false;
  const std::string start = upper(opening_of(file.path));
  const auto guards = {"$STACKS$", "ADD COLUMN IF NOT EXISTS", "DROP CONSTRAINT IF EXISTS"};
  return find_where(guards, [&](const char* guard) { return start.find(guard) != std::string::npos; }) !=
         nullptr;
}

Diagnostic changed(const Project& project, const std::string& name, const Migration& file) {
  Diagnostic problem{
      .code = "changed-migration",
      .message = fmt::format("{} has changed since its checksum was recorded", name),
      .hint = fmt::format("restore it and put the change in a new migration, or accept a deliberate "
                          "edit with `varve seal --accept {}`",
                          file.name),
      .location = location_of(project, name)};
  if (has_stacks_guards(project, file)) {
    problem.message += "; it has the guards that Stacks adds when `buddy migrate` rewrites a file in place";
  }
  return problem;
}

Diagnostic vanished(const Project& project, const History& history, const std::string& name,
                    const std::string& checksum) {
  Diagnostic problem{
      .code = "missing-migration",
      .message = fmt::format("{} is listed in {}, but is gone", name, kChecksumFile),
      .hint = fmt::format("restore it; if no database has run it, `varve seal --accept {}` forgets it", name),
      .location = location_of(project, name)};
  const auto has_its_text = [&](const Migration& file) { return file.checksum == checksum; };
  if (is_file(join_path(project.migrations_folder(), name + ".disabled"))) {
    problem.message += fmt::format("; Stacks renamed it to {}.disabled and did not rename it back", name);
  } else if (const Migration* twin = find_where(history.application, has_its_text)) {
    problem.message += fmt::format("; {} has the same text, so it may have been renumbered", twin->name);
  }
  return problem;
}

Diagnostic forbidden(const Project& project, const Migration& file) {
  return {
      .code = "handwritten-forbidden",
      .message = fmt::format("{} is hand-written, and varve.toml has handwritten = \"forbid\"", file.name),
      .hint = "make the change in a model and run `varve generate`",
      .location = location_of(project, file.name)};
}

Diagnostic misnamed(const Project& project, const Migration& file, std::string_view flaw) {
  const std::string path = file.path.empty() ? join_path(project.migrations_folder(), file.name) : file.path;
  return {.code = "bad-file-name",
          .message = fmt::format("the name of the migration {} {}", json_quote(file.name), flaw),
          .hint = "rename the file",
          .location = Location{.file = relative_to(project.root(), parent_of(path))}};
}

template <class Visit>
void for_each_file(const History& history, Visit visit) {
  for (const Migration& file : history.application) visit(file);
  for (const Migration& file : history.packages) visit(file);
  for (const Migration& file : history.archived) visit(file);
}

}  // namespace

std::vector<Diagnostic> history_problems(const Project& project, const History& history,
                                         const Checksums& listed) {
  std::vector<Diagnostic> problems;
  for (const auto& [name, checksum] : listed) {
    const bool archived = name.starts_with(kArchiveFolder);
    const Migration* file = history.find(std::string_view(name).substr(archived ? kArchiveFolder.size() : 0));
    if (file == nullptr || (!archived && file->path.ends_with(std::string(kArchiveFolder) + name))) {
      problems.push_back(vanished(project, history, name, checksum));
    } else if (file->checksum != checksum) {
      problems.push_back(changed(project, name, *file));
    }
  }
  // A listed file may have been applied, and cannot be renamed any more.
  for_each_file(history, [&](const Migration& file) {
    if (!has_control_character(file.name) || listed.contains(file.name) ||
        listed.contains(std::string(kArchiveFolder) + file.name)) {
      return;
    }
    problems.push_back(misnamed(project, file, "holds a control character"));
  });
  if (!project.forbids_handwritten()) return problems;
  // The policy spares the files in varve.sum, so that a project with an old history can adopt it.
  for (const ApplicationFile& file : history.application) {
    if (!listed.contains(file.name) && read_header(file).author == Author::person) {
      problems.push_back(forbidden(project, file));
    }
  }
  return problems;
}

void require_listable_names(const Project& project, const History& history,
                            const std::vector<Migration>& added) {
  const auto check = [&](const Migration& file) {
    if (file.name.find('\n') != std::string::npos) throw Error(misnamed(project, file, "holds a line break"));
    if (trim(file.name) != file.name) throw Error(misnamed(project, file, "starts with a space"));
  };
  for_each_file(history, check);
  for (const Migration& file : added) check(file);
}

}  // namespace varve
