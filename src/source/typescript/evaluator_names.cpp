// The evaluator's names: parameters, constants, imports and globals.

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <set>

#include "base/text.hpp"
#include "base/values.hpp"
#include "source/typescript/evaluator.hpp"

namespace varve::models {
namespace {

std::string_view specifier_text(const Namespace& from) {
  return from.specifier->text.substr(1, from.specifier->text.size() - 2);
}

std::optional<Builtin> global_named(std::string_view name) {
  static const std::map<std::string_view, Builtin> globals{
      {"defineModel", Builtin::define_model},
      {"schema", Builtin::stacks_validators},
      {"env", Builtin::typed_environment},
      {"Object", Builtin::object},
      {"Boolean", Builtin::boolean},
      {"Number", Builtin::number},
      {"String", Builtin::string},
      {"Date", Builtin::date},
      {"process", Builtin::process},
      {"Bun", Builtin::process},
  };
  const Builtin* found = find_in(globals, name);
  return found != nullptr ? std::optional(*found) : std::nullopt;
}

std::optional<Builtin> package_export(std::string_view package, std::string_view name) {
  if (name == "defineModel") return Builtin::define_model;
  if (package.ends_with("ts-validation") && (name == "schema" || name == "v"))
    return Builtin::plain_validators;
  if (package == "node:process" || package == "process" || package == "bun") {
    if (name == "env") return Builtin::text_environment;
    return name == "default" ? std::optional(Builtin::process) : std::nullopt;
  }
  if (!package.starts_with("@stacksjs/") && package != "stacks") return std::nullopt;
  if (name == "schema") return Builtin::stacks_validators;
  return name == "env" ? std::optional(Builtin::typed_environment) : std::nullopt;
}

void refuse_if_modified(const Module& module, std::string_view name, const Value& value) {
  const Node* const* modifier = find_in(module.modifications.changed, name);
  if (modifier == nullptr && value.as<Validator>() != nullptr)
    modifier = find_in(module.modifications.called_on, name);
  if (modifier == nullptr || value.is_primitive() || value.as<Builtin>() != nullptr) return;
  fail({&module, *modifier},
       {.code = "modified-constant",
        .message = fmt::format("this may change `{}`, so its value is only known at run time", name),
        .hint = "build the whole value in its declaration, with spreads if need be; for a validator, make "
                "the constant a function, such as `const text = () => schema.string()`"});
}

}  // namespace

std::optional<Value> Evaluator::default_export() { return find_export(entry_, "default"); }

Value Evaluator::look_up(std::string_view name, const Scope& scope, const Site& site) {
  for (const Scope* level = &scope; level != nullptr; level = level->outer) {
    spend(level->names.size());
    for (const auto& [bound, value] : level->names) {
      if (bound == name) return force(*value);
    }
  }
  const Module& module = *scope.module;
  if (const Binding* binding = find_in(module.names, name)) {
    if (binding->source == Binding::Source::variable) not_static(site, "is a variable, not a `const`");
    Value value = resolve(module, name, *binding);
    refuse_if_modified(module, name, value);
    return shared(std::move(value));
  }
  if (const std::optional<Builtin> builtin = global_named(name)) return {*builtin, site};
  if (name == "Infinity") return {std::numeric_limits<double>::infinity(), site};
  // The declaration may be in the part that could not be parsed.
  module.syntax.refuse_flaws(module.syntax.root());
  not_static(site, "is not a constant of this file, nor imported into it");
}

Value Evaluator::resolve(const Module& module, std::string_view name, const Binding& binding) {
  Thunk*& thunk = resolved_[&binding];
  if (thunk == nullptr) {
    thunk = defer({&module, binding.node}, [this, &module, name = std::string(name), &binding] {
      return compute_binding(module, name, binding);
    });
  }
  return force(*thunk);
}

Value Evaluator::compute_binding(const Module& module, std::string_view name, const Binding& binding) {
  const Node& node = *binding.node;
  const Site site{&module, &node};
  module.syntax.refuse_flaws(node);
  Scope& top = scopes_.emplace_back(Scope{.module = &module});
  if (binding.source == Binding::Source::local) return look_up(binding.original, top, site);
  if (binding.source == Binding::Source::expression) return evaluate(node, top);
  if (binding.source == Binding::Source::import) {
    module.syntax.refuse_flaws(*binding.specifier);
    const Namespace from{&module, binding.specifier};
    return binding.original == "*" ? Value{from, site} : import_from(from, binding.original, site);
  }
  if (node.children.size() < 2) not_static(site, "has no value");
  if (node.first().kind == Kind::identifier) return evaluate(node.last(), top);
  Scope& parts = scopes_.emplace_back(Scope{.module = &module});
  bind(node.first(), defer(node.last(), top), parts);
  return look_up(name, parts, site);
}

std::optional<Value> Evaluator::find_export(const Module& module, std::string_view name) {
  if (const Binding* binding = find_in(module.exports, name)) return resolve(module, name, *binding);
  if (name == "default") return std::nullopt;
  std::set<const Module*> seen{&module};
  std::vector<const Module*> pending{&module};
  while (!pending.empty()) {
    const Module* barrel = pending.back();
    pending.pop_back();
    for (const Node* specifier : barrel->exports_all_of) {
      const Namespace from{barrel, specifier};
      const Module* source = open(from);
      if (source == nullptr) {
        if (const auto builtin = package_export(specifier_text(from), name)) {
          return Value{*builtin, {barrel, specifier}};
        }
      } else if (const Binding* binding = find_in(source->exports, name)) {
        return resolve(*source, name, *binding);
      } else if (seen.insert(source).second) {
        pending.push_back(source);
      }
    }
  }
  return std::nullopt;
}

Value Evaluator::import_from(const Namespace& from, std::string_view name, const Site& site) {
  const Module* source = open(from);
  if (source == nullptr) {
    if (const auto builtin = package_export(specifier_text(from), name)) return {*builtin, site};
    not_static(site,
               fmt::format("comes from the package `{}`, which varve does not read", specifier_text(from)));
  }
  if (std::optional<Value> value = find_export(*source, name)) return *value;
  source->syntax.refuse_flaws(source->syntax.root());
  if (source->syntax.path().ends_with(".json")) return member(import_from(from, "default", site), name, site);
  fail(site, {.code = "unknown-import",
              .message = fmt::format("{} does not export `{}`", source->syntax.path(), name),
              .hint = "export it there, or correct the name"});
}

/// Null when the import names a package rather than a file.
const Module* Evaluator::open(const Namespace& from) {
  spend(10);
  const std::vector<std::string> paths =
      import_candidates(from.importer->syntax.path(), specifier_text(from));
  for (const std::string& path : paths) {
    if (path == entry_.syntax.path()) return &entry_;
    const ModuleLoader::Loaded& loaded = loader_.load(path);
    imports_[path] = loaded.digest;
    if (loaded.module) return loaded.module.get();
  }
  if (paths.empty()) return nullptr;
  fail({from.importer, from.specifier}, {.code = "unknown-import",
                                         .message = fmt::format("cannot find `{}`", specifier_text(from)),
                                         .hint = "varve looked for " + join(paths, ", ")});
}

void Evaluator::bind(const Node& pattern, Thunk* value, Scope& scope) {
  const Site site{scope.module, &pattern};
  if (pattern.kind == Kind::identifier || pattern.kind == Kind::shorthand) {
    scope.names.emplace_back(pattern.text, value);
  } else if (pattern.kind == Kind::defaulted) {
    const auto or_fallback = [this, value, &pattern, &scope] {
      const Value given = force(*value);
      return given.is_undefined() && pattern.children.size() > 1 ? evaluate(pattern.last(), scope) : given;
    };
    bind(pattern.first(), defer(site, or_fallback), scope);
  } else if (pattern.kind == Kind::array_pattern || pattern.kind == Kind::parameters) {
    bind_items(pattern, value, scope);
  } else if (pattern.kind == Kind::object_pattern) {
    bind_members(pattern, value, scope);
  } else {
    not_static(site, "is a pattern that varve does not read");
  }
}

void Evaluator::bind_items(const Node& patterns, Thunk* list, Scope& scope) {
  for (std::size_t position = 0; position < patterns.children.size(); ++position) {
    const Node& pattern = patterns.children[position];
    const Site site{scope.module, &pattern};
    const Node& target = pattern.kind == Kind::defaulted ? pattern.first() : pattern;
    const bool takes_rest = target.kind == Kind::spread;
    const auto take = [this, list, position, takes_rest, site]() -> Value {
      const Items* items = force(*list).items();
      if (items == nullptr) not_static(site, "takes apart something that is not an array");
      if (!takes_rest)
        return position < items->size() ? force(*(*items)[position]) : Value{Undefined{}, site};
      spend(items->size());
      const auto skipped = static_cast<std::ptrdiff_t>(std::min(position, items->size()));
      return {&arrays_.emplace_back(items->begin() + skipped, items->end()), site};
    };
    bind(takes_rest ? target.first() : pattern, defer(site, take), scope);
  }
}

void Evaluator::bind_members(const Node& pattern, Thunk* object, Scope& scope) {
  std::set<std::string> taken;
  for (const Node& part : pattern.children) {
    const Site site{scope.module, &part};
    if (part.kind != Kind::spread) {
      const std::string key = key_of(part.kind == Kind::shorthand ? part : part.first(), scope);
      taken.insert(key);
      Thunk* value = defer(site, [this, object, key, site] { return member(force(*object), key, site); });
      bind(part.kind == Kind::pair ? part.last() : part, value, scope);
      continue;
    }
    const auto take_rest = [this, object, taken, site] {
      const Properties* all = force(*object).properties();
      if (all == nullptr) not_static(site, "takes apart something that is not an object");
      spend(2 * all->size());
      Properties rest = *all;
      std::erase_if(rest, [&taken](const Property& each) { return taken.contains(each.key); });
      return make_object(rest, site);
    };
    bind(part.first(), defer(site, take_rest), scope);
  }
}

Value Evaluator::read_variable(Builtin environment, std::string_view name, const Site& site) {
  if (!variable_) not_static(site, "depends on the environment, and a schema must be the same everywhere");
  const std::optional<std::string> text = variable_(std::string(name));
  if (!text) return {Undefined{}, site};
  if (environment == Builtin::typed_environment) {
    const std::string word = lower(*text);
    if (word == "true" || word == "false") return {word == "true", site};
  }
  return {*text, site};
}

}  // namespace varve::models
