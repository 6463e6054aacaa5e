#pragma once

// Which files hold models, and in what order they are read.

#include <string>
#include <string_view>
#include <vector>

namespace varve {

inline std::string_view file_name_of(std::string_view path) {
  return path.substr(path.rfind('/') + 1);  // npos wraps to 0.
}

/// Whether a file of this bare name, at any depth of a models folder, counts as a model file.
bool is_model_file_name(std::string_view name);

/// The paths of several roots as one list in reading order. A file replaces every file of the same bare
/// name in the roots after its own. Files of one name within one root all stay, so that no table is lost.
std::vector<std::string> in_reading_order(const std::vector<std::vector<std::string>>& roots);

}  // namespace varve
