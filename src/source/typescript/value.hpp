#pragma once

// JavaScript's values, as far as they can be known without running anything.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "schema/schema.hpp"
#include "source/typescript/module.hpp"

namespace varve::models {

/// A piece of source code.
struct Site {
  const Module* module = nullptr;
  const Node* node = nullptr;

  [[nodiscard]] Location location() const { return module->syntax.location_of(*node); }
};

/// Throws `problem` as an `Error` at this site.
[[noreturn]] void fail(const Site& site, Diagnostic problem);

struct Thunk;
struct Scope;

struct Undefined {};
struct Null {};
struct BigInt {
  std::string digits;
};
struct Date {
  std::string iso;
};
/// A value of which only the kind is known: a regular expression.
struct Opaque {};

struct Property {
  std::string key;
  Site site;
  Thunk* value = nullptr;
};
using Properties = std::vector<Property>;
using Items = std::vector<Thunk*>;

struct Function {
  const Node* node = nullptr;
  const Scope* scope = nullptr;
};

/// What a chain such as `schema.string().max(80)` has said so far.
struct Validator {
  std::string_view factory;
  std::optional<TypeKind> type;  ///< Of the column, if the factory implies one.
  bool through_stacks = true;    ///< Not imported from ts-validation directly.
  bool required = false;
  bool shared = false;   ///< It can be reached by a name, so a method would change its other uses too.
  Thunk* max = nullptr;  ///< The argument of the first `.max()` that is given a number.
  const std::vector<std::string>* values = nullptr;  ///< Of `enum`.
};

/// A global or a package export that varve recognises by its name, without reading its source.
enum class Builtin : std::uint8_t {
  define_model,
  stacks_validators,
  plain_validators,
  object,
  boolean,
  number,
  string,
  date,
  process,
  text_environment,
  typed_environment,
};

/// The `all` of `import * as all`.
struct Namespace {
  const Module* importer = nullptr;
  const Node* specifier = nullptr;
};

struct Value {
  std::variant<Undefined, Null, bool, double, std::string, BigInt, Date, Opaque, const Items*,
               const Properties*, Function, Validator, Builtin, Namespace>
      data;
  Site site;  ///< Where it was written.

  template <class T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(&data);
  }
  [[nodiscard]] const Items* items() const;
  [[nodiscard]] const Properties* properties() const;
  /// Null unless this is an object that has the key.
  [[nodiscard]] const Property* property(std::string_view key) const;
  [[nodiscard]] bool is_undefined() const { return as<Undefined>() != nullptr; }
  [[nodiscard]] bool is_nullish() const { return is_undefined() || as<Null>() != nullptr; }
  [[nodiscard]] bool is_primitive() const;
  [[nodiscard]] bool truthy() const;
  /// As `String(value)`. Fails for all but a primitive.
  [[nodiscard]] std::string to_text() const;
  /// As `Number(value)`. Fails for all but a primitive.
  [[nodiscard]] double to_number() const;
  /// Such as "a string", for messages.
  [[nodiscard]] std::string_view description() const;
};

/// The same value, with a validator marked as one that others can reach too.
Value shared(Value value);

// JavaScript's operators. They return nothing for a case that varve does not support.
std::optional<Value> apply_unary(std::string_view symbol, const Value& operand, const Site& site);
std::optional<Value> apply_binary(std::string_view symbol, const Value& left, const Value& right,
                                  const Site& site);

/// A value that is worked out when it is first needed, and never if it is not.
struct Thunk {
  std::function<Value()> compute;
  Site site;
  std::optional<Value> value;
  bool computing = false;
};

/// The names visible to an expression: a function's parameters, those around it, then its module's.
struct Scope {
  const Module* module = nullptr;
  const Scope* outer = nullptr;
  std::vector<std::pair<std::string_view, Thunk*>> names;
};

}  // namespace varve::models
