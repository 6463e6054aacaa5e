#pragma once

// What a file declares, imports and exports at its top level.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "source/typescript/syntax.hpp"

namespace varve::models {

/// How a top-level name, or an export, gets its value.
struct Binding {
  enum class Source : std::uint8_t { constant, variable, expression, import, local };
  Source source = Source::constant;
  const Node* node = nullptr;       ///< A declarator, an expression or declaration, or a name.
  const Node* specifier = nullptr;  ///< Of an `import`: the string that names the other file.
  std::string_view original;  ///< The name in that file (`*` for all of it), or of a `local` in this one.
};

using Bindings = std::map<std::string_view, Binding>;

/// What loading a file does to the values of its names, each with the code that does it.
struct Modifications {
  std::map<std::string_view, const Node*> changed;
  /// A method is called on each of these, which would change a validator.
  std::map<std::string_view, const Node*> called_on;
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

/// Finds the names whose values may be changed while a file loads.
/// Reading such a constant's declaration would give a value that the application never sees.
Modifications find_modifications(const Node& program, const Bindings& names);

}  // namespace varve::models
