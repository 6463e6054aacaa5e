#pragma once

#include <memory>

#include "sql/splitter.hpp"

namespace varve::postgres {

std::unique_ptr<BodyRules> body_rules();

}  // namespace varve::postgres
