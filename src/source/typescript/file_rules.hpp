#pragma once

// Which files hold models, and in what order they are read.

#include <string>
#include <string_view>
#include <vector>

namespace varve {

/// Whether a file of this bare name, at any depth of a models folder, counts as a model file.
bool is_model_file_name(std::string_view name);

/// Orders bare file names as Unicode collation does: letter case only breaks ties.
bool collates_before(std::string_view a, std::string_view b);

/// The paths of several roots as one list in reading order. A file replaces every file of the same bare
/// name in the roots after its own. Files of one name within one root all stay, so that no table is lost.
std::vector<std::string> in_reading_order(const std::vector<std::vector<std::string>>& roots);

}  // namespace varve
