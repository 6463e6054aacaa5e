#pragma once

#include <string>

namespace varve {

/// The SHA-256 of a file's decoded text, so that how it was saved does not count.
std::string checksum_of(const std::string& path);

}  // namespace varve
