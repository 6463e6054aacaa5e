#pragma once

// An application whose deploy still runs `buddy migrate`.

#include <vector>

#include "project/project.hpp"
#include "varve/generate.hpp"

namespace varve {

/// A warning for each line of its deploy configuration, scripts and workflows that does.
std::vector<Diagnostic> buddy_steps(const Project& project);

/// Warns of each new file that `buddy migrate` would damage.
void warn_of_buddy_hazards(const Project& project, const std::vector<PlannedFile>& files);

}  // namespace varve
