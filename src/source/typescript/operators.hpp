#pragma once

// JavaScript's operators over values that are known. They return nothing for a case that varve does not
// support.

#include <optional>
#include <string_view>

#include "source/typescript/value.hpp"

namespace varve::models {

std::optional<Value> apply_unary(std::string_view symbol, const Value& operand, const Site& site);
std::optional<Value> apply_binary(std::string_view symbol, const Value& left, const Value& right,
                                  const Site& site);

}  // namespace varve::models
