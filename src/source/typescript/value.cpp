#include "source/typescript/value.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <utility>

#include "base/json_writer.hpp"
#include "base/values.hpp"
#include "source/typescript/literals.hpp"

namespace varve::models {

void fail(const Site& site, Diagnostic problem) {
  problem.location = site.location();
  throw Error(std::move(problem));
}

Value shared(Value value) {
  if (auto* validator = std::get_if<Validator>(&value.data)) validator->shared = true;
  return value;
}

const Items* Value::items() const {
  const auto* held = as<const Items*>();
  return held != nullptr ? *held : nullptr;
}

const Properties* Value::properties() const {
  const auto* held = as<const Properties*>();
  return held != nullptr ? *held : nullptr;
}

const Property* Value::property(std::string_view key) const {
  if (properties() == nullptr) return nullptr;
  return find_where(*properties(), [key](const Property& each) { return each.key == key; });
}

bool Value::is_primitive() const {
  return is_nullish() || as<bool>() != nullptr || as<double>() != nullptr || as<std::string>() != nullptr ||
         as<BigInt>() != nullptr;
}

bool Value::truthy() const {
  if (const auto* flag = as<bool>()) return *flag;
  if (const auto* number = as<double>()) return *number != 0 && !std::isnan(*number);
  if (const auto* text = as<std::string>()) return !text->empty();
  if (const auto* big = as<BigInt>()) return big->digits != "0";
  return !is_nullish();
}

std::string Value::to_text() const {
  if (const auto* text = as<std::string>()) return *text;
  if (const auto* flag = as<bool>()) return *flag ? "true" : "false";
  if (const auto* big = as<BigInt>()) return big->digits;
  if (const auto* number = as<double>()) return javascript_number(*number);
  if (is_nullish()) return std::string(description());
  fail(site, {.code = "wrong-value",
              .message = fmt::format("this is {}, where a string or a number is needed", description()),
              .hint = "write a literal, or a constant that holds one"});
}

double Value::to_number() const {
  if (const auto* number = as<double>()) return *number;
  if (const auto* flag = as<bool>()) return *flag ? 1 : 0;
  return as<Null>() != nullptr ? 0 : parse_number(to_text());
}

std::string_view Value::description() const {
  constexpr std::array<std::string_view, std::variant_size_v<decltype(data)>> kDescriptions{
      "undefined",  "null",      "a boolean",  "a number",
      "a string",   "a bigint",  "a Date",     "a regular expression",
      "an array",   "an object", "a function", "a validator",
      "a built-in", "a module"};
  return kDescriptions.at(data.index());
}

}  // namespace varve::models
