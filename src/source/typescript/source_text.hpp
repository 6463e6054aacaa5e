#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>

namespace varve {

/// The largest TypeScript file that is read.
inline constexpr std::size_t kLargestSource = std::size_t{4} << 20;

/// The decoded text of a file, or nothing when there is no such file. A path is relative to the project's
/// root unless it is absolute. It is called from several threads at once, and may throw an `Error`.
using ReadSource = std::function<std::optional<std::string>(const std::string& path)>;

/// The digests of sources, by their paths.
using Digests = std::map<std::string, std::string>;

}  // namespace varve
