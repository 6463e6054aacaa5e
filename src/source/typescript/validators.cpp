#include "source/typescript/validators.hpp"

#include <fmt/core.h>

#include <array>
#include <map>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "base/values.hpp"

namespace varve::models {
namespace {

struct Factory {
  std::string_view name;
  std::optional<TypeKind> type;
  std::string_view methods;  ///< Besides those that all have, separated by spaces.
};

constexpr std::string_view kOfText =
    "min max length email url matches equals alphanumeric alpha numeric custom";
constexpr std::string_view kOfNumber = "min max length integer positive negative divisibleBy custom";
constexpr std::string_view kOfSized = "min max length custom";

constexpr std::array<Factory, 25> kFactories{{
    {"string", TypeKind::string, kOfText},
    {"text", TypeKind::text, kOfText},
    {"number", TypeKind::integer, kOfNumber},
    {"integer", TypeKind::integer, kOfNumber},
    {"float", TypeKind::real, kOfNumber},
    {"double", TypeKind::real, kOfNumber},
    {"decimal", TypeKind::decimal, kOfNumber},
    {"bigint", TypeKind::bigint, "min max length positive negative divisibleBy custom"},
    {"boolean", TypeKind::boolean, "isTrue isFalse custom"},
    {"enum", TypeKind::enumeration, "custom"},
    {"date", TypeKind::date, ""},
    {"datetime", TypeKind::datetime, ""},
    {"timestamp", TypeKind::datetime, ""},
    {"timestampTz", TypeKind::timestamptz, ""},
    {"json", TypeKind::json, kOfSized},
    {"smallint", {}, kOfNumber},
    {"time", {}, kOfSized},
    {"blob", {}, kOfSized},
    {"binary", {}, kOfSized},
    {"unix", {}, ""},
    {"custom", {}, ""},
    {"password",
     {},
     "min max length matches alphanumeric hasUppercase hasLowercase hasNumbers hasSpecialCharacters"},
    {"array", {}, "min max length each unique"},
    {"object", {}, "shape"},
    {"file", {}, "image mimeTypes maxBytes minBytes extensions custom"},
}};

bool is_stacks_file(const Validator& validator) {
  return validator.through_stacks && validator.factory == "file";
}

std::vector<std::string_view> methods_of(const Validator& validator) {
  std::vector<std::string_view> methods = split(find_named(kFactories, validator.factory)->methods, ' ');
  std::erase(methods, "");
  methods.emplace_back("required");
  if (is_stacks_file(validator)) return methods;
  append(methods, {"optional", "setFieldName", "setIsPartOfShape", "addRule"});
  if (validator.through_stacks) append(methods, {"sometimes", "when"});
  if (!validator.through_stacks && validator.factory == "object") append(methods, {"strict", "custom"});
  return methods;
}

std::string hint_for_method(std::string_view name, const std::vector<std::string_view>& methods) {
  static const std::map<std::string_view, std::string_view> elsewhere{
      {"nullable", "use `.optional()`, or put `nullable: true` on the attribute"},
      {"default", "put `default: ...` on the attribute"},
      {"unique", "put `unique: true` on the attribute"},
      {"uuid", "use `.length(36)` or `.matches()`; the `useUuid` trait adds a uuid column"},
  };
  if (const std::string_view* hint = find_in(elsewhere, name)) return std::string(*hint);
  // `maxLength` for `max` is the usual mistake, but the words differ too much for `closest` to find it.
  const auto* prefix =
      find_where(methods, [name](std::string_view method) { return name.starts_with(method); });
  const auto meant =
      prefix != nullptr ? std::string(*prefix) : closest(name, {methods.begin(), methods.end()});
  return meant ? fmt::format("the method is `.{}()`", *meant) : "its methods are " + join(methods, ", ");
}

std::string hint_for_factory(std::string_view name) {
  if (name == "email" || name == "url") return fmt::format("write `schema.string().{}()`", name);
  if (name == "uuid") return "write `schema.string().max(36)`; the `useUuid` trait adds a uuid column";
  std::vector<std::string> names;
  names.reserve(kFactories.size());
  for (const Factory& factory : kFactories) names.emplace_back(factory.name);
  const std::optional<std::string> meant = closest(name, names);
  return meant ? fmt::format("the validator is `schema.{}()`", *meant)
               : "the validators are " + join(names, ", ");
}

}  // namespace

Validator make_validator(const Site& name, bool through_stacks) {
  const Factory* factory = find_named(kFactories, name.node->text);
  if (factory == nullptr) {
    fail(name, {.code = "unknown-validator",
                .message = fmt::format("there is no validator `schema.{}()`", name.node->text),
                .hint = hint_for_factory(name.node->text)});
  }
  return {.factory = factory->name,
          .type = factory->type,
          .through_stacks = through_stacks,
          .required = through_stacks && factory->name == "object"};
}

void apply_method(Validator& validator, const Site& name) {
  const std::string_view method = name.node->text;
  if (const auto methods = methods_of(validator); !contains(methods, method)) {
    fail(name, {.code = "unknown-method",
                .message = fmt::format("`schema.{}()` has no method `.{}()`", validator.factory, method),
                .hint = hint_for_method(method, methods)});
  }
  if (validator.shared) {
    fail(name,
         {.code = "shared-validator",
          .message = fmt::format("`.{}()` changes this validator in place, for every use of it", method),
          .hint = "make the constant a function, such as `const text = () => schema.string()`"});
  }
  if (method == "required") validator.required = !is_stacks_file(validator);
  if (method == "optional" || method == "sometimes") validator.required = false;
}

bool has_width(const Validator& validator) {
  return validator.factory != "password" && validator.factory != "array";
}

}  // namespace varve::models
