#pragma once

// MySQL replaces an object by dropping it, which can cost it its definer and its grants.

#include <string_view>
#include <vector>

#include "base/diagnostic.hpp"
#include "schema/change.hpp"

namespace varve {

/// What the file's changes would take from the live object. `not_yet_run` are those of pending files before
/// it.
std::vector<Diagnostic> lost_privileges(const Object& live, const Changes& changes, std::string_view file,
                                        const Changes& not_yet_run);

}  // namespace varve
