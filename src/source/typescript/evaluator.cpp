#include "source/typescript/evaluator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <limits>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "source/typescript/literals.hpp"
#include "source/typescript/value.hpp"

namespace varve::models {
namespace {

// Constants and helpers nest within each other, so this is a multiple of the limit on one expression's depth.
constexpr int kDeepestEvaluation = 4 * kDeepestNesting;

std::string text_of(std::string_view body, const Site& site) {
  std::optional<std::string> text = unescape(body);
  if (text && text->find('\0') == std::string::npos) return std::move(*text);
  fail(site, {.code = "bad-text",
              .message = text ? "this string holds a NUL character, which SQL cannot"
                              : "this string has a malformed escape, or bytes that are not UTF-8",
              .hint = "correct the string, and save the file as UTF-8"});
}

Value number_literal(const Site& site) {
  const std::string digits = replace_all(site.node->text, "_", "");
  if (!digits.ends_with('n')) return {parse_number(digits), site};
  if (digits.find_first_not_of("0123456789") != digits.size() - 1) not_static(site, "is not in decimal");
  return {BigInt{digits.substr(0, digits.size() - 1)}, site};
}

Value keyword_literal(const Site& site) {
  if (site.node->text == "null") return {Null{}, site};
  if (site.node->text == "undefined") return {Undefined{}, site};
  return {site.node->text == "true", site};
}

/// The position that a key such as "12" stands for. Any other key sorts after all of those.
std::uint64_t position_of(std::string_view key) {
  constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();
  if (key.empty() || key[0] < '0' || key[0] > '9' || (key[0] == '0' && key.size() > 1)) return kNone;
  return static_cast<std::uint64_t>(std::min<std::int64_t>(parse_integer(key).value_or(kNone), kNone));
}

bool in_optional_chain(const Node& node) {
  if (node.kind != Kind::member && node.kind != Kind::subscript) return false;
  return node.has_token("?.") || in_optional_chain(node.first());
}

}  // namespace

void not_static(const Site& site, std::string_view why) {
  const std::string_view code = site.node->text;
  const bool quotable = code.size() <= 60 && code.find('\n') == std::string_view::npos;
  fail(site, {.code = "not-static",
              .message = quotable ? fmt::format("`{}` {}", code, why) : fmt::format("this {}", why),
              .hint = "varve never runs project code: write a literal, or a constant that holds one"});
}

/// Counts one level of evaluation for as long as it lives, so that recursion cannot exhaust the stack.
class Evaluator::Level {
 public:
  Level(Evaluator& evaluator, const Site& site) : depth_(evaluator.depth_) {
    evaluator.spend(1);
    if (depth_ >= kDeepestEvaluation) {
      fail(site,
           {.code = "model-too-deep",
            .message = fmt::format("constants and calls are nested more than {} deep", kDeepestEvaluation),
            .hint = "look for a helper that calls itself"});
    }
    ++depth_;
  }
  Level(const Level&) = delete;
  Level& operator=(const Level&) = delete;
  ~Level() { --depth_; }

 private:
  int& depth_;
};

void Evaluator::spend(std::size_t steps) {
  steps_ += steps;
  if (steps_ <= kMostSteps) return;
  throw Error({.code = "model-too-complex",
               .message = fmt::format("reading this file takes more than {} steps", kMostSteps),
               .hint = "look for constants or helpers that multiply each other",
               .location = Location{.file = entry_.syntax.path()}});
}

Thunk* Evaluator::defer(const Site& site, std::function<Value()> compute) {
  spend(2);
  return &thunks_.emplace_back(Thunk{.compute = std::move(compute), .site = site});
}

Thunk* Evaluator::defer(const Node& node, const Scope& scope) {
  return defer({scope.module, &node}, [this, &node, &scope] { return evaluate(node, scope); });
}

Thunk* Evaluator::ready(Value value) {
  Thunk* thunk = defer(value.site, nullptr);
  thunk->value = std::move(value);
  return thunk;
}

Value Evaluator::force(Thunk& thunk) {
  const Level level(*this, thunk.site);
  if (!thunk.value) {
    if (std::exchange(thunk.computing, true)) {
      fail(thunk.site, {.code = "cyclic-value",
                        .message = "this value depends on itself, through a cycle of constants or imports",
                        .hint = "give it a literal value in one of the files"});
    }
    try {
      thunk.value = thunk.compute();
    } catch (const Error&) {
      thunk.computing = false;  // Its next use must report this error again, not a cycle.
      throw;
    }
  }
  if (const auto* text = thunk.value->as<std::string>()) spend(text->size() / kBytesPerStep);
  return *thunk.value;
}

Value Evaluator::evaluate(const Node& node, const Scope& scope) {
  const Site site{scope.module, &node};
  const Level level(*this, site);
  scope.module->syntax.refuse_flaws(node);
  switch (node.kind) {
    case Kind::string:
      spend(node.text.size() / kBytesPerStep);
      return {text_of(node.text.substr(1, node.text.size() - 2), site), site};
    case Kind::number:
      spend(node.text.size());
      return number_literal(site);
    case Kind::keyword_value:
      return keyword_literal(site);
    case Kind::regex:
      return {Opaque{}, site};
    case Kind::template_string:
      return evaluate_template(node, scope);
    case Kind::identifier:
    case Kind::shorthand:
      return look_up(node.text, scope, site);
    case Kind::array:
      return {&evaluate_list(node, scope), site};
    case Kind::object:
      return evaluate_object(node, scope);
    case Kind::enum_declaration:
      return evaluate_enum(node, scope);
    case Kind::member:
    case Kind::subscript:
      return shared(evaluate_access(node, scope));
    case Kind::unary:
      if (auto result = apply_unary(node.first().text, evaluate(node.last(), scope), site)) return *result;
      not_static(site);
    case Kind::binary:
      return evaluate_binary(node, scope);
    case Kind::conditional:
      return evaluate(node.child(evaluate(node.first(), scope).truthy() ? 1 : 2), scope);
    case Kind::method:
      if (node.has_token("get") || node.has_token("set")) not_static(site, "is an accessor");
      [[fallthrough]];
    case Kind::function:
    case Kind::function_declaration:
      return {Function{&node, &scope}, site};
    case Kind::call:
      return evaluate_call(node, scope);
    case Kind::construct:
      return evaluate_construct(node, scope);
    default:
      not_static(site);
  }
}

Value Evaluator::evaluate_template(const Node& node, const Scope& scope) {
  const Site site{scope.module, &node};
  spend(node.text.size() / kBytesPerStep);
  std::string text;
  std::size_t done = 1;
  for (const Node& substitution : node.children) {
    const auto begin = static_cast<std::size_t>(substitution.text.data() - node.text.data());
    text += text_of(node.text.substr(done, begin - done), site);
    text += evaluate(substitution.first(), scope).to_text();
    done = begin + substitution.text.size();
  }
  return {text + text_of(node.text.substr(done, node.text.size() - 1 - done), site), site};
}

const Items& Evaluator::evaluate_list(const Node& node, const Scope& scope) {
  Items items;
  for (const Node& item : node.children) {
    if (item.kind != Kind::spread) {
      items.push_back(defer(item, scope));
      continue;
    }
    const Items* spread = evaluate(item.first(), scope).items();
    if (spread == nullptr) not_static({scope.module, &item}, "spreads something that is not an array");
    spend(spread->size());
    items.insert(items.end(), spread->begin(), spread->end());
  }
  return arrays_.emplace_back(std::move(items));
}

std::string Evaluator::key_of(const Node& key, const Scope& scope) {
  if (key.kind == Kind::property_name || key.kind == Kind::shorthand) {
    spend(key.text.size() / kBytesPerStep);
    return text_of(key.text, {scope.module, &key});
  }
  return evaluate(key.kind == Kind::computed_key ? key.first() : key, scope).to_text();
}

Value Evaluator::evaluate_object(const Node& node, const Scope& scope) {
  Properties written;
  written.reserve(node.children.size());
  for (const Node& entry : node.children) {
    if (entry.kind != Kind::spread) {
      const Node& key = entry.kind == Kind::shorthand ? entry : entry.without_tokens().first();
      const Node& value = entry.kind == Kind::pair ? entry.last() : entry;
      written.push_back({key_of(key, scope), {scope.module, &key}, defer(value, scope)});
      continue;
    }
    const Value spread = evaluate(entry.first(), scope);
    if (const Properties* properties = spread.properties()) {
      for (const Property& property : *properties) spend(2 + (property.key.size() / kBytesPerStep));
      written.insert(written.end(), properties->begin(), properties->end());
    } else if (spread.truthy() && spread.as<bool>() == nullptr) {
      not_static({scope.module, &entry}, "spreads something that is not an object");
    }
  }
  return make_object(written, {scope.module, &node});
}

// As in JavaScript, a repeated key keeps its first place and its last value, and integer keys come first.
Value Evaluator::make_object(const Properties& written, const Site& site) {
  Properties& properties = objects_.emplace_back();
  properties.reserve(written.size());
  std::map<std::string_view, std::size_t> places;
  for (const Property& property : written) {
    const auto [place, is_new] = places.emplace(property.key, properties.size());
    (is_new ? properties.emplace_back() : properties[place->second]) = property;
  }
  const auto position = [](const Property& property) { return position_of(property.key); };
  if (!std::ranges::is_sorted(properties, {}, position)) std::ranges::stable_sort(properties, {}, position);
  return {&properties, site};
}

Value Evaluator::evaluate_enum(const Node& node, const Scope& scope) {
  Properties written;
  double next = 0;
  for (const Node& entry : node.last().children) {
    const Site site{scope.module, entry.kind == Kind::pair ? &entry.first() : &entry};
    const std::string key = key_of(*site.node, scope);
    const Value value = entry.kind == Kind::pair ? evaluate(entry.last(), scope) : Value{next, site};
    written.push_back({key, site, ready(value)});
    if (const auto* number = value.as<double>()) {
      // A numeric enum also maps its values back to their names.
      written.push_back({value.to_text(), site, ready({key, site})});
      next = *number + 1;
    }
  }
  return make_object(written, {scope.module, &node});
}

Value Evaluator::evaluate_access(const Node& node, const Scope& scope) {
  const Site site{scope.module, &node};
  if (node.text == "import.meta.env") return {Builtin::text_environment, site};
  const Value owner = evaluate(node.first(), scope);
  if (owner.is_nullish() && in_optional_chain(node)) return {Undefined{}, site};
  if (owner.is_nullish()) not_static(site, fmt::format("reads a member of {}", owner.description()));
  if (node.kind == Kind::member) return member(owner, node.last().text, site);
  return member(owner, evaluate(node.last(), scope).to_text(), site);
}

Value Evaluator::get(const Value& value, std::string_view key) {
  return value.is_primitive() ? Value{Undefined{}, value.site} : member(value, key, value.site);
}

Value Evaluator::member(const Value& owner, std::string_view key, const Site& site) {
  if (const Properties* properties = owner.properties()) {
    spend(properties->size() / kBytesPerStep);
    const Property* found = owner.property(key);
    return found != nullptr ? force(*found->value) : Value{Undefined{}, site};
  }
  if (const Items* items = owner.items()) {
    if (key == "length") return {static_cast<double>(items->size()), site};
    const std::uint64_t position = position_of(key);
    return position < items->size() ? force(*(*items)[position]) : Value{Undefined{}, site};
  }
  if (const auto* text = owner.as<std::string>(); text != nullptr && key == "length") {
    return {static_cast<double>(to_utf16(*text).size()), site};
  }
  if (const auto* from = owner.as<Namespace>()) return import_from(*from, key, site);
  const auto* builtin = owner.as<Builtin>();
  if (builtin == nullptr) not_static(site, fmt::format("is {}, which has no `{}`", owner.description(), key));
  if (*builtin == Builtin::process && key == "env") return {Builtin::text_environment, site};
  if (*builtin == Builtin::number && key == "MAX_SAFE_INTEGER") return {0x1p53 - 1, site};
  if (*builtin != Builtin::text_environment && *builtin != Builtin::typed_environment) not_static(site);
  return read_variable(*builtin, key, site);
}

Value Evaluator::evaluate_binary(const Node& node, const Scope& scope) {
  const Site site{scope.module, &node};
  const std::string_view symbol = node.child(1).text;
  Value left = evaluate(node.first(), scope);
  if (symbol == "??") return left.is_nullish() ? evaluate(node.last(), scope) : left;
  if (symbol == "||") return left.truthy() ? left : evaluate(node.last(), scope);
  if (symbol == "&&") return left.truthy() ? evaluate(node.last(), scope) : left;
  if (auto result = apply_binary(symbol, left, evaluate(node.last(), scope), site)) return *result;
  not_static(site);
}

}  // namespace varve::models
