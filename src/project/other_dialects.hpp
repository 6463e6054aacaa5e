#pragma once

#include <string>
#include <vector>

#include "project/project.hpp"
#include "schema/change.hpp"

namespace varve {

struct OtherHistory {
  Dialect dialect;
  std::string folder;
};

/// The histories that varve has recorded for other dialects than the project's.
std::vector<OtherHistory> other_histories(const Project& project);

/// What the generated files of that history did, in order. Squashed files count as they were first written.
Changes changes_in(const OtherHistory& history);

}  // namespace varve
