#pragma once

#include <cstddef>
#include <string>

namespace varve {

/// Random bytes that are fit for a secret, each as two hexadecimal digits.
std::string random_hex(std::size_t bytes);

}  // namespace varve
