#pragma once

// Every table has one owner: the application, a package, or nobody. Keys point from packages into the
// application, never the other way, since on a fresh install the packages' files run last.

#include <span>
#include <string>
#include <vector>

#include "author/rehearsal.hpp"
#include "history/history.hpp"
#include "schema/desired.hpp"

namespace varve {

/// The models that claim a package's table or point into one, and the tables that two packages create.
std::vector<Diagnostic> ownership_violations(Dialect dialect, std::span<const PackageFile> packages,
                                             const Desired& desired);

/// Runs the packages' files after whatever the rehearsal has played. Throws, naming the package, if one
/// fails or if its keys would not do for PostgreSQL.
void run_packages(Rehearsal& rehearsal, std::span<const PackageFile> packages);

}  // namespace varve
