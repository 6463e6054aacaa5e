#pragma once

#include <string>

namespace varve {

/// The SHA-256 of a file's decoded text, so that its encoding and line ends do not count.
std::string checksum_of(const std::string& path);

}  // namespace varve
