#pragma once

#include <string>
#include <vector>

#include "history/state.hpp"
#include "project/project.hpp"

namespace varve {

struct OtherHistory {
  Dialect dialect;
  std::string folder;
};

/// The histories that varve has recorded for other dialects than the project's.
std::vector<OtherHistory> other_histories(const Project& project);

/// The states of those histories, without the notes whose file is gone.
std::vector<State> other_states(const Project& project);

/// The notes of `others` that the history with this state has yet to take, oldest first.
std::vector<Note> notes_for(const State& state, const std::vector<State>& others);

}  // namespace varve
