#pragma once

// What a file declares, imports and exports at its top level.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "source/typescript/syntax.hpp"

namespace varve::models {

/// A name that another file supplies.
struct Import {
  const Node* specifier = nullptr;
  std::string_view name;  ///< `*` for the whole module.
};

/// How a top-level name, or an export, gets its value.
struct Binding {
  enum class Source : std::uint8_t { constant, variable, expression, import, local };
  Source source = Source::constant;
  const Node* node = nullptr;  ///< A declarator, an expression or declaration, or a name.
  Import import;
};

using Bindings = std::map<std::string_view, Binding>;

/// What loading a file does to the values of its names, each with the code that does it.
struct Modifications {
  std::map<std::string_view, const Node*> changed;
  std::map<std::string_view, const Node*>
      called_on;  ///< A method is called on it, which changes a validator.
};

struct Module {
  Module(std::string path, std::string text);

  Syntax syntax;
  Bindings names;
  Bindings exports;
  std::vector<const Node*> exports_all_of;  ///< The specifiers of `export * from`.
  Modifications modifications;
};

/// The names that a pattern such as `{ a, b: [c] }` declares.
std::vector<std::string_view> names_in(const Node& pattern);

}  // namespace varve::models
