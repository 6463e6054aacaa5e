#pragma once

#include <string>
#include <vector>

#include "varve/context.hpp"

namespace varve {

struct SealResult {
  std::vector<std::string> listed;    ///< Files whose checksum was recorded for the first time.
  std::vector<std::string> accepted;  ///< Files whose edit, or removal, was accepted.
};

SealResult seal(const Context& context, const std::vector<std::string>& accept);

}  // namespace varve
