#include "project/other_dialects.hpp"

#include <fmt/core.h>

#include <map>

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

std::vector<State> other_states(const Project& project) {
  std::vector<State> states;
  for (const OtherHistory& other : other_histories(project)) {
    const std::string path = join_path(other.folder, kStateFile);
    const std::optional<std::string> text = read_text(path);
    if (!text) continue;
    for (const std::string& side : sides_of(*text)) {
      State& state = states.emplace_back(parse_state(side, relative_to(project.root(), path)));
      std::erase_if(state.notes, [&](const Note& note) {
        return !is_file(join_path(other.folder, note.file)) &&
               !is_file(join_path(join_path(other.folder, kArchiveFolder), note.file));
      });
    }
  }
  return states;
}

std::vector<Note> notes_for(const State& state, const std::vector<State>& others) {
  std::map<std::string_view, const Note*> due;
  for (const State& other : others) {
    for (const Note& note : other.notes) {
      if (note.dialect == state.dialect && !state.notes_taken.contains(note.id)) due[note.id] = &note;
    }
  }
  std::vector<Note> notes;
  notes.reserve(due.size());
  for (const auto& [id, note] : due) notes.push_back(*note);
  return notes;
}

}  // namespace varve
