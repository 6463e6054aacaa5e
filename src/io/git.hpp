#pragma once

#include <optional>
#include <string>

namespace varve {

/// Whether some commit, on any branch, has the file with this very text. Nothing outside a Git repository,
/// or where Git is not installed.
std::optional<bool> is_committed(const std::string& path);

}  // namespace varve
