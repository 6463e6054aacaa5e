#include "source/typescript/syntax.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "base/diagnostic.hpp"
#include "base/values.hpp"
#include "source/typescript/parsers.hpp"

namespace varve::models {

const Node& Node::child(std::size_t position) const {
  static constexpr Node kAbsent;
  return position < children.size() ? children[position] : kAbsent;
}

const Node* Node::find(Kind wanted) const {
  return find_where(children, [wanted](const Node& each) { return each.kind == wanted; });
}

bool Node::has_token(std::string_view token) const {
  return std::ranges::any_of(
      children, [token](const Node& each) { return each.kind == Kind::token && each.text == token; });
}

Node Node::without_tokens() const {
  Node rest = *this;
  while (rest.first().kind == Kind::token) rest.children = rest.children.subspan(1);
  return rest;
}

bool same_tree(const Node& a, const Node& b) {
  const bool has_loose_end = a.kind == Kind::other || a.kind >= Kind::return_statement;
  return a.kind == b.kind && a.flawed == b.flawed &&
         (has_loose_end || (a.text == b.text && a.line == b.line)) &&
         std::ranges::equal(a.children, b.children, same_tree);
}

std::span<const Node> NodeStack::pop_from(std::size_t first) {
  const std::size_t count = nodes_.size() - first;
  Node* stored = std::pmr::polymorphic_allocator<Node>(&memory_).allocate(count);
  std::ranges::uninitialized_copy(std::span(nodes_).subspan(first), std::span(stored, count));
  nodes_.resize(first);
  return {stored, count};
}

Syntax::Syntax(std::string path, std::string text) : path_(std::move(path)), text_(std::move(text)) {
  const std::optional<Node> plain = parse_plain(text_, nodes_);
  root_ = plain ? *plain : parse_fully(text_, nodes_);
}

std::size_t Syntax::offset_of(const Node& node) const {
  return node.text.data() == nullptr ? 0 : static_cast<std::size_t>(node.text.data() - text_.data());
}

Location Syntax::location_of(const Node& node) const {
  return locate(path_, text_, offset_of(node), offset_of(node) + node.text.size());
}

void Syntax::refuse_flaws(const Node& node) const {
  if (!node.flawed) return;
  const Node* flaw = &node;
  while (const Node* inner = find_where(flaw->children, [](const Node& each) { return each.flawed; })) {
    flaw = inner;
  }
  if (flaw->kind == Kind::too_deep) {
    throw Error({.code = "model-too-deep",
                 .message = fmt::format("the code is nested more than {} deep", kDeepestNesting),
                 .hint = "move the inner parts into constants",
                 .location = location_of(*flaw)});
  }
  throw Error({.code = "model-syntax",
               .message = flaw->text.empty() ? "something is missing here" : "this is not valid TypeScript",
               .hint = "look for an unclosed bracket or quote, or a missing comma",
               .location = location_of(*flaw)});
}

}  // namespace varve::models
