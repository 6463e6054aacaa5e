#pragma once

// TypeScript as a small tree of our own, without types, comments or punctuation.

#include <cstdint>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>

#include "varve/diagnostic.hpp"

namespace varve::models {

inline constexpr int kDeepestNesting = 200;

/// The comments list a node's children.
enum class Kind : std::uint8_t {
  other,
  token,      ///< An operator, or a keyword that changes what its parent means.
  malformed,  ///< What the parser could not read.
  too_deep,

  identifier,
  shorthand,  ///< The `a` of `{ a }`.
  property_name,
  string,
  number,
  keyword_value,  ///< `true`, `false`, `null` or `undefined`.
  regex,
  template_string,  ///< substitution...
  substitution,     ///< value
  array,            ///< item...
  object,           ///< (pair, shorthand, spread or method)...
  pair,             ///< key, value
  computed_key,     ///< value
  spread,           ///< value
  method,           ///< token..., key, parameters, block
  member,           ///< object, token?, property_name
  subscript,        ///< object, token?, index
  call,             ///< callee, token?, arguments
  construct,        ///< class, arguments?
  arguments,        ///< value...
  unary,            ///< token, operand
  binary,           ///< left, token, right
  conditional,      ///< condition, then, otherwise
  assignment,       ///< target, value?

  function,              ///< token?, name?, (parameters or identifier), body
  function_declaration,  ///< token?, name, parameters, block
  parameters,            ///< defaulted...
  defaulted,             ///< pattern, fallback?
  object_pattern,        ///< (pair, shorthand, defaulted or spread)...
  array_pattern,         ///< pattern...

  block,                 ///< statement...
  return_statement,      ///< value?
  expression_statement,  ///< value
  loop_over,             ///< token?, pattern, collection, body
  variables,             ///< token?, declarator...
  declarator,            ///< pattern, value?
  enum_declaration,      ///< token?, name, other of (key or pair)...
  class_declaration,     ///< name, ...
  import_statement,      ///< token?, other of (identifier, whole_module or specifiers)..., string
  export_statement,      ///< token?, (declaration, value, specifiers or whole_module)?, string?
  specifiers,            ///< other of (token?, name, alias?)...
  whole_module,          ///< token, name
};

struct Node {
  std::string_view text;
  std::span<const Node> children;
  std::uint32_t line = 0;
  Kind kind = Kind::other;
  bool flawed = false;  ///< It is, or holds, something `malformed` or `too_deep`.

  /// A missing child reads as an empty `other`, so callers need no bounds checks.
  [[nodiscard]] const Node& child(std::size_t position) const;
  [[nodiscard]] const Node& first() const { return child(0); }
  [[nodiscard]] const Node& last() const { return child(children.size() - 1); }
  [[nodiscard]] const Node* find(Kind wanted) const;
  [[nodiscard]] bool has_token(std::string_view token) const;
  /// The children after the leading tokens.
  [[nodiscard]] Node without_tokens() const;
};

/// One parsed file. Parsing never fails: what is wrong becomes a flawed node.
class Syntax {
 public:
  Syntax(std::string path, std::string text);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const Node& root() const { return root_; }

  [[nodiscard]] std::size_t offset_of(const Node& node) const;
  [[nodiscard]] Location location_of(const Node& node) const;
  /// Throws for the first flaw inside the node, if it has one.
  void refuse_flaws(const Node& node) const;

 private:
  std::string path_;
  std::string text_;
  std::pmr::monotonic_buffer_resource nodes_;
  Node root_;
};

}  // namespace varve::models
