#pragma once

// JavaScript's operators over values that are known. Nothing comes back where varve does not follow it.

#include <optional>
#include <string_view>

#include "source/typescript/value.hpp"

namespace varve::models {

std::optional<Value> apply_unary(std::string_view symbol, const Value& operand, const Site& site);
std::optional<Value> apply_binary(std::string_view symbol, const Value& left, const Value& right,
                                  const Site& site);

}  // namespace varve::models
