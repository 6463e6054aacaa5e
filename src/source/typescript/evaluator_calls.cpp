// The evaluator's calls: validators, pure helpers, and a few of JavaScript's own functions.

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/values.hpp"
#include "source/typescript/evaluator.hpp"
#include "source/typescript/literals.hpp"
#include "source/typescript/validators.hpp"

namespace varve::models {
namespace {

/// The one expression that a function returns, or null when it does more.
const Node* sole_expression(const Node& function) {
  if (function.has_token("async") || function.has_token("*")) return nullptr;
  const Node& body = function.last();
  if (body.kind != Kind::block) return &body;
  const Node& statement = body.first();
  const bool only_returns = body.children.size() == 1 && statement.kind == Kind::return_statement;
  return only_returns && !statement.children.empty() ? &statement.first() : nullptr;
}

std::size_t mentions(const Node& code, std::string_view name) {
  std::size_t count =
      (code.kind == Kind::identifier || code.kind == Kind::shorthand) && code.text == name ? 1 : 0;
  for (const Node& part : code.children) count += mentions(part, name);
  return count;
}

/// The string methods that configuration files call on an environment variable.
std::optional<Value> call_text_method(const std::string& text, std::string_view name, const Value& argument,
                                      const Site& site) {
  if (name == "trim") return Value{std::string(trim(text)), site};
  if (name == "toLowerCase") return Value{lower(text), site};
  if (name == "toUpperCase") return Value{upper(text), site};
  if (name == "startsWith") return Value{text.starts_with(argument.to_text()), site};
  if (name == "endsWith") return Value{text.ends_with(argument.to_text()), site};
  if (name == "includes") return Value{text.find(argument.to_text()) != std::string::npos, site};
  return std::nullopt;
}

}  // namespace

Value Evaluator::first_argument(const Node& call, const Scope& scope) {
  const Items& arguments = evaluate_list(call.last(), scope);
  return arguments.empty() ? Value{Undefined{}, {scope.module, &call}} : force(*arguments.front());
}

Value Evaluator::evaluate_call(const Node& node, const Scope& scope) {
  const Site site{scope.module, &node};
  const Node& callee = node.first();
  if (node.last().kind != Kind::arguments || callee.first().text == "Math") not_static(site);
  if (callee.kind != Kind::member) {
    const Value function = evaluate(callee, scope);
    return call(function, evaluate_list(node.last(), scope), site);
  }

  const Value receiver = evaluate(callee.first(), scope);
  const std::string_view name = callee.last().text;
  if (receiver.is_nullish() && callee.has_token("?.")) return {Undefined{}, site};

  if (const auto* validator = receiver.as<Validator>()) return continue_validator(*validator, node, scope);
  if (const auto* builtin = receiver.as<Builtin>()) {
    if (*builtin == Builtin::object) return call_object_function(name, first_argument(node, scope), site);
    if (*builtin != Builtin::stacks_validators && *builtin != Builtin::plain_validators) not_static(site);
    return start_validator(*builtin, node, scope);
  }
  if (const auto* text = receiver.as<std::string>(); text != nullptr && variable_) {
    if (auto result = call_text_method(*text, name, first_argument(node, scope), site)) return *result;
  }
  if (receiver.properties() == nullptr && receiver.as<Namespace>() == nullptr) not_static(site);
  const Value method = member(receiver, name, site);
  return call(method, evaluate_list(node.last(), scope), site);
}

Value Evaluator::call(const Value& callee, const Items& arguments, const Site& site) {
  if (const auto* function = callee.as<Function>()) return call_helper(*function, arguments, site);
  const auto* builtin = callee.as<Builtin>();
  if (builtin == nullptr || arguments.empty()) not_static(site);
  Value argument = force(*arguments.front());
  switch (*builtin) {
    case Builtin::define_model:
      return argument;
    case Builtin::boolean:
      return {argument.truthy(), site};
    case Builtin::number:
      return {argument.to_number(), site};
    case Builtin::string:
      return {argument.to_text(), site};
    default:
      not_static(site);
  }
}

Value Evaluator::call_helper(const Function& function, const Items& arguments, const Site& site) {
  const Node& node = *function.node;
  const Node* body = sole_expression(node);
  if (body == nullptr) not_static(site, "calls a function that does more than return one expression");

  Scope& scope = scopes_.emplace_back(Scope{.module = function.scope->module, .outer = function.scope});
  const Node& parameters = node.child(node.children.size() - 2);
  if (parameters.kind == Kind::parameters) {
    bind(parameters, ready({&arguments, site}), scope);
  } else {
    bind(parameters, arguments.empty() ? ready({Undefined{}, site}) : arguments.front(), scope);
  }
  for (auto& [name, value] : scope.names) {
    const auto share_if_reused = [this, body, name = name, given = value] {
      Value argument = force(*given);
      if (argument.as<Validator>() == nullptr) return argument;
      spend(body->text.size());
      return mentions(*body, name) > 1 ? shared(argument) : argument;
    };
    value = defer(value->site, share_if_reused);
  }
  return evaluate(*body, scope);
}

Value Evaluator::call_object_function(std::string_view name, const Value& argument, const Site& site) {
  if (name == "freeze" || (name == "values" && argument.items() != nullptr)) return argument;
  const Properties* properties = argument.properties();
  if (properties == nullptr || (name != "keys" && name != "values")) not_static(site);
  Items items;
  for (const Property& property : *properties) {
    spend(1 + (property.key.size() / 8));
    items.push_back(name == "keys" ? ready({property.key, property.site}) : property.value);
  }
  return {&arrays_.emplace_back(std::move(items)), site};
}

Value Evaluator::evaluate_construct(const Node& node, const Scope& scope) {
  const Site site{scope.module, &node};
  if (node.first().text != "Date" || scope.module->names.contains("Date")) not_static(site);
  if (node.last().kind != Kind::arguments || node.last().children.empty())
    not_static(site, "depends on the clock");
  const std::optional<std::string> iso = iso_date(first_argument(node, scope).to_text());
  if (!iso) not_static(site, "is not an ISO date in UTC, such as '2030-01-31T12:00:00Z'");
  return {Date{*iso}, site};
}

Value Evaluator::start_validator(Builtin library, const Node& call, const Scope& scope) {
  const Site site{scope.module, &call};
  Validator validator =
      make_validator({scope.module, &call.first().last()}, library == Builtin::stacks_validators);
  if (validator.factory != "enum") return {validator, site};

  const Value list = first_argument(call, scope);
  if (list.items() == nullptr) {
    fail(site, {.code = "wrong-value",
                .message = fmt::format("`enum` takes an array, and is given {}", list.description()),
                .hint = "write `schema.enum(['a', 'b'])`, or `schema.enum(Object.values(...))`"});
  }
  std::vector<std::string> values;
  for (Thunk* item : *list.items()) values.push_back(force(*item).to_text());
  validator.values = &enum_values_.emplace_back(std::move(values));
  return {validator, site};
}

Value Evaluator::continue_validator(Validator validator, const Node& call, const Scope& scope) {
  const Node& name = call.first().last();
  apply_method(validator, {scope.module, &name});
  if (name.text == "max" && has_width(validator)) {
    // Not evaluated yet: a number's limit does not affect its column, and may be `new Date().getFullYear()`.
    validator.max = defer({scope.module, &call}, [this, earlier = validator.max, &call, &scope] {
      const Value first = earlier != nullptr ? force(*earlier) : Value{};
      return first.as<double>() != nullptr ? first : first_argument(call, scope);
    });
  }
  return {validator, {scope.module, &call}};
}

}  // namespace varve::models
