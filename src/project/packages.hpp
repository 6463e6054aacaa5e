#pragma once

#include <string>
#include <vector>

#include "history/history.hpp"
#include "project/project.hpp"

namespace varve {

/// The installed packages' files that the history lacks, under their staged names, in order. `path` is
/// the package's own file. Throws if a package has rewritten a file that is staged already.
std::vector<PackageFile> unstaged_files(const Project& project, const History& history);

/// Warns of what the installed packages ship that cannot be staged, for a command that stages nothing.
void warn_of_package_files(const Project& project);

}  // namespace varve
