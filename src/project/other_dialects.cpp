#include "project/other_dialects.hpp"

#include <fmt/core.h>

#include <map>

#include "apply/source.hpp"
#include "base/values.hpp"
#include "history/checksums.hpp"
#include "history/conflict.hpp"
#include "history/state.hpp"
#include "io/files.hpp"
#include "project/history_folder.hpp"

namespace varve {

std::vector<OtherHistory> other_histories(const Project& project) {
  const std::string& own = project.migrations_folder();
  const std::string flat =
      own.ends_with(fmt::format("/{}", name_of(project.dialect()))) ? parent_of(own) : own;
  std::vector<OtherHistory> others;
  for (const Dialect dialect : kDialects) {
    if (dialect == project.dialect()) continue;
    const std::string subfolder = join_path(flat, name_of(dialect));
    const std::string& folder = is_folder(subfolder) ? subfolder : flat;
    if (folder != own && recorded_dialect(folder) == dialect) others.push_back({dialect, folder});
  }
  return others;
}

Changes changes_in(const OtherHistory& history) {
  std::map<std::string, std::string> paths;
  for (const std::string& folder : {history.folder, join_path(history.folder, kArchiveFolder)}) {
    for (const FolderEntry& entry : list_folder(folder)) {
      if (!entry.is_folder && entry.name.ends_with(".sql") && !in_band(entry.name))
        paths[entry.name] = join_path(folder, entry.name);
    }
  }
  const std::string state_path = join_path(history.folder, kStateFile);
  for (const std::string& state : sides_of(read_text(state_path).value_or(""))) {
    for (const Regeneration& regeneration : parse_state(state, state_path).regenerations) {
      for (const std::string& name : regeneration.written) paths.erase(name);
    }
  }
  Changes changes;
  for (const auto& [name, path] : paths) append(changes, read_header({.name = name, .path = path}).changes);
  return changes;
}

}  // namespace varve
