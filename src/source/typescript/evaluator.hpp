#pragma once

// Works out values from source code without running it. It is lazy: code that no needed value depends on
// is never looked at, and a file is opened only when a value in it is needed.

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "source/typescript/module_loader.hpp"
#include "source/typescript/settings.hpp"
#include "source/typescript/value.hpp"

namespace varve::models {

inline constexpr std::size_t kMostSteps = 1'000'000;
/// Copying text costs a step for this many bytes, so the limit bounds memory as well as time.
inline constexpr std::size_t kBytesPerStep = 32;

/// Owns the values that it returns. Whatever cannot be known throws an `Error` that points at the code.
class Evaluator {
 public:
  /// Without `variable`, a value that depends on the environment is refused.
  Evaluator(const Module& entry, ModuleLoader& loader, ReadVariable variable = {})
      : entry_(entry), loader_(loader), variable_(std::move(variable)) {}

  /// Nothing when the entry module has no default export.
  std::optional<Value> default_export();
  Value force(Thunk& thunk);
  /// As `value?.[key]`. A missing member is undefined, at the site of `value`.
  Value get(const Value& value, std::string_view key);

  /// The digest of each file that was looked for, by its path.
  [[nodiscard]] const std::map<std::string, std::string>& imports() const { return imports_; }
  /// Counts work against the limit, and throws once it is passed.
  void spend(std::size_t steps);

 private:
  class Level;

  // evaluator.cpp
  Value evaluate(const Node& node, const Scope& scope);
  Value evaluate_template(const Node& node, const Scope& scope);
  Value evaluate_object(const Node& node, const Scope& scope);
  Value evaluate_enum(const Node& node, const Scope& scope);
  Value evaluate_access(const Node& node, const Scope& scope);
  Value evaluate_binary(const Node& node, const Scope& scope);
  const Items& evaluate_list(const Node& node, const Scope& scope);
  std::string key_of(const Node& key, const Scope& scope);
  Value member(const Value& owner, std::string_view key, const Site& site);
  Value make_object(const Properties& written, const Site& site);
  Thunk* defer(const Site& site, std::function<Value()> compute);
  Thunk* defer(const Node& node, const Scope& scope);
  Thunk* ready(Value value);

  // evaluator_names.cpp
  Value look_up(std::string_view name, const Scope& scope, const Site& site);
  Value resolve(const Module& module, std::string_view name, const Binding& binding);
  Value compute_binding(const Module& module, std::string_view name, const Binding& binding);
  std::optional<Value> find_export(const Module& module, std::string_view name);
  Value import_from(const Namespace& from, std::string_view name, const Site& site);
  const Module* open(const Namespace& from);
  void bind(const Node& pattern, Thunk* value, Scope& scope);
  void bind_items(const Node& patterns, Thunk* list, Scope& scope);
  void bind_members(const Node& pattern, Thunk* object, Scope& scope);
  Value read_variable(Builtin environment, std::string_view name, const Site& site);

  // evaluator_calls.cpp
  Value evaluate_call(const Node& node, const Scope& scope);
  Value evaluate_construct(const Node& node, const Scope& scope);
  Value call(const Value& callee, const Items& arguments, const Site& site);
  Value call_helper(const Function& function, const Items& arguments, const Site& site);
  Value call_object_function(std::string_view name, const Value& argument, const Site& site);
  Value start_validator(Builtin library, const Node& call, const Scope& scope);
  Value continue_validator(Validator validator, const Node& call, const Scope& scope);
  Value first_argument(const Node& call, const Scope& scope);

  const Module& entry_;
  ModuleLoader& loader_;
  ReadVariable variable_;
  std::map<std::string, std::string> imports_;
  std::map<const Binding*, Thunk*> resolved_;
  std::size_t steps_ = 0;
  int depth_ = 0;

  // Deques, because values point into them.
  std::deque<Thunk> thunks_;
  std::deque<Scope> scopes_;
  std::deque<Items> arrays_;
  std::deque<Properties> objects_;
  std::deque<std::vector<std::string>> enum_values_;
};

/// Refuses the code at `site`, with `why` completing a sentence about it.
[[noreturn]] void not_static(const Site& site, std::string_view why = "is only known at run time");

}  // namespace varve::models
