#include <cmath>

#include "source/typescript/value.hpp"

namespace varve::models {
namespace {

bool is_text(const Value& value) { return value.as<std::string>() != nullptr; }

bool strictly_equal(const Value& a, const Value& b) {
  if (a.data.index() != b.data.index()) return false;
  return a.as<double>() != nullptr ? a.to_number() == b.to_number() : a.to_text() == b.to_text();
}

bool loosely_equal(const Value& a, const Value& b) {
  if (a.is_nullish() || b.is_nullish()) return a.is_nullish() && b.is_nullish();
  return a.data.index() == b.data.index() ? strictly_equal(a, b) : a.to_number() == b.to_number();
}

std::optional<double> arithmetic(std::string_view symbol, double a, double b) {
  if (symbol == "+") return a + b;
  if (symbol == "-") return a - b;
  if (symbol == "*") return a * b;
  if (symbol == "/") return a / b;
  if (symbol == "%") return std::fmod(a, b);
  if (symbol == "**") return std::pow(a, b);
  // Beyond 31 bits a shift wraps around, which is surely a mistake, so it is not evaluated.
  const bool shifts = symbol == "<<" && a >= 0 && b >= 0 && b < 31;
  const double shifted = shifts ? std::ldexp(std::trunc(a), static_cast<int>(b)) : 0;
  return shifts && shifted < 0x1p31 ? std::optional(shifted) : std::nullopt;
}

std::optional<bool> comparison(std::string_view symbol, double a, double b) {
  if (symbol == "<") return a < b;
  if (symbol == "<=") return a <= b;
  if (symbol == ">") return a > b;
  if (symbol == ">=") return a >= b;
  return std::nullopt;
}

}  // namespace

std::optional<Value> apply_unary(std::string_view symbol, const Value& operand, const Site& site) {
  if (symbol == "!") return Value{!operand.truthy(), site};
  if (symbol == "void") return Value{Undefined{}, site};
  if (const auto* big = operand.as<BigInt>()) {
    if (symbol != "-") return std::nullopt;
    if (!operand.truthy()) return operand;
    return Value{BigInt{big->digits.starts_with('-') ? big->digits.substr(1) : "-" + big->digits}, site};
  }
  if (symbol == "-") return Value{-operand.to_number(), site};
  if (symbol == "+") return Value{operand.to_number(), site};
  return std::nullopt;
}

std::optional<Value> apply_binary(std::string_view symbol, const Value& left, const Value& right,
                                  const Site& site) {
  if (!left.is_primitive() && !right.is_primitive()) return std::nullopt;
  if (symbol == "===" || symbol == "!==")
    return Value{strictly_equal(left, right) == (symbol == "==="), site};
  if (symbol == "==" || symbol == "!=") return Value{loosely_equal(left, right) == (symbol == "=="), site};
  if (symbol == "+" && (is_text(left) || is_text(right)))
    return Value{left.to_text() + right.to_text(), site};
  if (left.as<BigInt>() != nullptr || right.as<BigInt>() != nullptr) return std::nullopt;
  if (const auto number = arithmetic(symbol, left.to_number(), right.to_number()))
    return Value{*number, site};
  if (is_text(left) && is_text(right)) return std::nullopt;
  if (const auto holds = comparison(symbol, left.to_number(), right.to_number())) return Value{*holds, site};
  return std::nullopt;
}

}  // namespace varve::models
