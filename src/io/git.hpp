#pragma once

#include <optional>
#include <string>
#include <vector>

namespace varve {

/// Whether some commit, on any branch, has the file with this very text. Nothing outside a Git repository,
/// or where Git is not installed.
std::optional<bool> is_committed(const std::string& path);

/// The names that a folder had in a commit. Nothing if the repository at `root` has no such commit.
std::optional<std::vector<std::string>> files_in_commit(const std::string& root, const std::string& ref,
                                                        const std::string& folder);

}  // namespace varve
