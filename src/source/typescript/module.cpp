#include "source/typescript/module.hpp"

#include <utility>

#include "base/values.hpp"

namespace varve::models {
namespace {

using Source = Binding::Source;

std::string_view name_text(const Node& name) {
  return name.kind == Kind::string ? name.text.substr(1, name.text.size() - 2) : name.text;
}

/// Records the names that a statement declares, and returns them.
std::vector<std::string_view> declare(Module& module, const Node& statement) {
  std::vector<std::string_view> declared;
  if (statement.kind == Kind::variables) {
    const Source source = statement.has_token("const") ? Source::constant : Source::variable;
    for (const Node& declarator : statement.without_tokens().children) {
      for (const std::string_view name : names_in(declarator.first())) {
        module.names[name] = {source, &declarator};
        declared.push_back(name);
      }
    }
  } else if (statement.kind == Kind::function_declaration || statement.kind == Kind::enum_declaration ||
             statement.kind == Kind::class_declaration) {
    declared.push_back(statement.without_tokens().first().text);
    module.names[declared.back()] = {Source::expression, &statement};
  }
  return declared;
}

/// Binds the items of `{ a, b as c }`, which come from the file `from` or, without one, from this file.
void bind_specifiers(Bindings& bindings, const Node& specifiers, const Node* from) {
  for (const Node& item : specifiers.children) {
    if (item.has_token("type")) continue;
    const Source source = from != nullptr ? Source::import : Source::local;
    bindings[name_text(item.last())] = {source, &item.first(), from, name_text(item.first())};
  }
}

void read_import(Module& module, const Node& statement) {
  const Node* from = statement.find(Kind::string);
  if (from == nullptr || statement.has_token("type")) return;
  for (const Node& part : statement.first().children) {
    if (part.kind == Kind::specifiers) {
      bind_specifiers(module.names, part, from);
    } else if (part.kind == Kind::whole_module) {
      module.names[part.last().text] = {Source::import, &part, from, "*"};
    } else {
      module.names[part.text] = {Source::import, &part, from, "default"};
    }
  }
}

void read_export(Module& module, const Node& statement) {
  if (statement.has_token("type")) return;
  const Node* from = statement.find(Kind::string);
  if (statement.has_token("default")) {
    declare(module, statement.last());
    if (statement.children.size() > 1) module.exports["default"] = {Source::expression, &statement.last()};
  } else if (const Node* specifiers = statement.find(Kind::specifiers)) {
    bind_specifiers(module.exports, *specifiers, from);
  } else if (from == nullptr) {
    for (const std::string_view name : declare(module, statement.last())) {
      module.exports[name] = {Source::local, &statement, nullptr, name};
    }
  } else if (const Node* whole = statement.find(Kind::whole_module)) {
    module.exports[name_text(whole->last())] = {Source::import, whole, from, "*"};
  } else {
    module.exports_all_of.push_back(from);
  }
}

}  // namespace

Module::Module(std::string path, std::string text) : syntax(std::move(path), std::move(text)) {
  for (const Node& statement : syntax.root().children) {
    if (statement.kind == Kind::import_statement) {
      read_import(*this, statement);
    } else if (statement.kind == Kind::export_statement) {
      read_export(*this, statement);
    } else {
      declare(*this, statement);
    }
  }
  modifications = find_modifications(syntax.root(), names);
}

std::vector<std::string_view> names_in(const Node& pattern) {
  if (pattern.kind == Kind::identifier || pattern.kind == Kind::shorthand) return {pattern.text};
  if (pattern.kind == Kind::defaulted) return names_in(pattern.first());
  if (pattern.kind == Kind::pair) return names_in(pattern.last());
  std::vector<std::string_view> names;
  for (const Node& part : pattern.children) append(names, names_in(part));
  return names;
}

}  // namespace varve::models
