#pragma once

// Paths as text: nothing here looks at a disk.

#include <string>
#include <string_view>
#include <vector>

namespace varve::models {

inline std::string_view file_name_of(std::string_view path) {
  return path.substr(path.rfind('/') + 1);  // npos wraps to 0.
}

/// The files that `specifier` may mean when `importer` imports it, best first. None for a package.
std::vector<std::string> import_candidates(std::string_view importer, std::string_view specifier);

}  // namespace varve::models
