#pragma once

// tree-sitter defines how TypeScript is read. Most model files use very little of the language, though, and
// tree-sitter would be most of a run's time, so a small parser of our own reads those files into the
// same tree. docs/performance.md has the figures.

#include <memory_resource>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "source/typescript/syntax.hpp"

namespace varve::models {

/// Any text at all, through tree-sitter. The nodes point into `text` and `memory`.
Node parse_fully(std::string_view text, std::pmr::memory_resource& memory);

/// The tree of `parse_fully`, or nothing for a file with any rarer construct or any mistake.
std::optional<Node> parse_plain(std::string_view text, std::pmr::memory_resource& memory);

/// Whether two trees say the same. It does not matter whether a statement ends before or after a comment.
bool same_tree(const Node& a, const Node& b);

/// Holds finished nodes until their parent is finished too.
class NodeStack {
 public:
  explicit NodeStack(std::pmr::memory_resource& memory) : memory_(memory) {}

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  void push(const Node& node) { nodes_.push_back(node); }
  /// Moves the nodes from position `first` on into the tree's own memory.
  std::span<const Node> pop_from(std::size_t first);

 private:
  std::pmr::memory_resource& memory_;
  std::vector<Node> nodes_;
};

}  // namespace varve::models
