#pragma once

// A hint may be given for one run only, so the run leaves a note of it for each dialect that is behind.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "history/state.hpp"
#include "project/project.hpp"

namespace varve {

using StepsByDialect = std::map<Dialect, Changes>;

class Notes {
 public:
  Notes(const Project& project, const State& own);

  /// What other histories have noted for this one, and it has yet to take.
  [[nodiscard]] Changes steps() const;
  [[nodiscard]] bool any_due() const { return !due_.empty(); }

  /// Marks those as taken, forgets its own that were taken, and leaves new ones. `file` is the last of the
  /// history now, and `replaced` are those that were amended.
  void settle(State& state, const StepsByDialect& to_leave, const std::string& file,
              std::span<const std::string> replaced) const;

 private:
  std::vector<State> others_;
  std::vector<Note> due_;
};

}  // namespace varve
