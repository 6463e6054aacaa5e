#pragma once

#include <vector>

#include "history/history.hpp"
#include "project/project.hpp"

namespace varve {

/// The history as it is on disk, for a command that writes no project file. Throws if a listed file
/// has changed or vanished, or if the policy forbids one.
History read_history(const Project& project);

struct InspectedHistory {
  History history;
  std::vector<Diagnostic> problems;
};
/// The same, with those problems returned instead.
InspectedHistory inspect_history(const Project& project);

}  // namespace varve
