#pragma once

#include <vector>

#include "history/checksums.hpp"
#include "project/project.hpp"

namespace varve {

/// The listed files that have changed or vanished, and the unlisted ones that the policy forbids.
std::vector<Diagnostic> history_problems(const Project& project, const History& history,
                                         const Checksums& listed);

}  // namespace varve
