#pragma once

#include <memory>

#include "sql/splitter.hpp"

namespace varve::sqlite {

std::unique_ptr<BodyRules> body_rules();

}  // namespace varve::sqlite
