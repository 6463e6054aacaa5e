#pragma once

#include <memory>

#include "sql/splitter.hpp"

namespace varve::mysql {

std::unique_ptr<BodyRules> body_rules();

}  // namespace varve::mysql
