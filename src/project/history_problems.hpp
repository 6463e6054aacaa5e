#pragma once

#include <vector>

#include "history/checksums.hpp"
#include "project/project.hpp"

namespace varve {

/// The listed files that have changed or vanished, and the unlisted ones that are misnamed or forbidden.
std::vector<Diagnostic> history_problems(const Project& project, const History& history,
                                         const Checksums& listed);

/// Throws for a name that could not be read back from varve.sum.
void require_listable_names(const Project& project, const History& history,
                            const std::vector<Migration>& added);

}  // namespace varve
