#pragma once

#include <cstdint>
#include <string_view>

namespace varve {

/// Throws unless `found` is a version from 1 to `known` of one of varve's own formats.
void require_format(std::int64_t found, std::int64_t known, std::string_view file);

}  // namespace varve
