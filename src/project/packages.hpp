#pragma once

#include <string>
#include <vector>

#include "history/history.hpp"
#include "project/project.hpp"

namespace varve {

/// The installed packages' files that the history lacks, under their staged names, in order. `path` is
/// the package's own file. Throws if a package has rewritten a file that is staged already.
std::vector<PackageFile> unstaged_files(const Project& project, const History& history);

}  // namespace varve
