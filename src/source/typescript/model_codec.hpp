#pragma once

// Models as bytes, for the cache. Only the build that wrote them reads them, so the format has no version.

#include <string>
#include <string_view>
#include <vector>

#include "source/typescript/model.hpp"

namespace varve::models {

std::string encode(const std::vector<Model>& models);

/// No models at all when the bytes are not an encoding.
std::vector<Model> decode(std::string_view bytes);

}  // namespace varve::models
