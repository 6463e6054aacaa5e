#include "models/syntax.hpp"

#include <fmt/core.h>
#include <tree_sitter/api.h>

#include <algorithm>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "base/diagnostic.hpp"
#include "base/values.hpp"

extern "C" const TSLanguage* tree_sitter_typescript();

namespace varve::models {
namespace {

/// What becomes of one of the grammar's symbols.
enum class Treatment : std::uint8_t { branch, leaf, unwrap, drop, comma };

struct Rule {
  Kind kind = Kind::other;
  Treatment treatment = Treatment::branch;
};

Rule rule_for_named(std::string_view name) {
  constexpr Rule kDrop{.treatment = Treatment::drop};
  constexpr Rule kUnwrap{.treatment = Treatment::unwrap};
  static const std::map<std::string_view, Rule> rules{
      {"abstract_class_declaration", {Kind::class_declaration}},
      {"arguments", {Kind::arguments}},
      {"array", {Kind::array}},
      {"array_pattern", {Kind::array_pattern}},
      {"arrow_function", {Kind::function}},
      {"as_expression", kUnwrap},
      {"asserts_annotation", kDrop},
      {"assignment_expression", {Kind::assignment}},
      {"assignment_pattern", {Kind::defaulted}},
      {"augmented_assignment_expression", {Kind::assignment}},
      {"binary_expression", {Kind::binary}},
      {"call_expression", {Kind::call}},
      {"class_declaration", {Kind::class_declaration}},
      {"comment", kDrop},
      {"computed_property_name", {Kind::computed_key}},
      {"enum_assignment", {Kind::pair}},
      {"enum_declaration", {Kind::enum_declaration}},
      {"escape_sequence", kDrop},
      {"export_clause", {Kind::specifiers}},
      {"export_statement", {Kind::export_statement}},
      {"expression_statement", {Kind::expression_statement}},
      {"false", {Kind::keyword_value, Treatment::leaf}},
      {"for_in_statement", {Kind::loop_over}},
      {"formal_parameters", {Kind::parameters}},
      {"function_declaration", {Kind::function_declaration}},
      {"function_expression", {Kind::function}},
      {"identifier", {Kind::identifier, Treatment::leaf}},
      {"import_statement", {Kind::import_statement}},
      {"interface_declaration", kDrop},
      {"lexical_declaration", {Kind::variables}},
      {"member_expression", {Kind::member}},
      {"method_definition", {Kind::method}},
      {"named_imports", {Kind::specifiers}},
      {"namespace_export", {Kind::whole_module}},
      {"namespace_import", {Kind::whole_module}},
      {"new_expression", {Kind::construct}},
      {"non_null_expression", kUnwrap},
      {"null", {Kind::keyword_value, Treatment::leaf}},
      {"number", {Kind::number, Treatment::leaf}},
      {"object", {Kind::object}},
      {"object_assignment_pattern", {Kind::defaulted}},
      {"object_pattern", {Kind::object_pattern}},
      {"optional_chain", {Kind::token, Treatment::leaf}},
      {"optional_parameter", {Kind::defaulted}},
      {"pair", {Kind::pair}},
      {"pair_pattern", {Kind::pair}},
      {"parenthesized_expression", kUnwrap},
      {"property_identifier", {Kind::property_name, Treatment::leaf}},
      {"regex", {Kind::regex, Treatment::leaf}},
      {"required_parameter", {Kind::defaulted}},
      {"rest_pattern", {Kind::spread}},
      {"return_statement", {Kind::return_statement}},
      {"satisfies_expression", kUnwrap},
      {"shorthand_property_identifier", {Kind::shorthand, Treatment::leaf}},
      {"shorthand_property_identifier_pattern", {Kind::shorthand, Treatment::leaf}},
      {"spread_element", {Kind::spread}},
      {"statement_block", {Kind::block}},
      {"string", {Kind::string, Treatment::leaf}},
      {"string_fragment", kDrop},
      {"subscript_expression", {Kind::subscript}},
      {"template_string", {Kind::template_string}},
      {"template_substitution", {Kind::substitution}},
      {"ternary_expression", {Kind::conditional}},
      {"true", {Kind::keyword_value, Treatment::leaf}},
      {"type_alias_declaration", kDrop},
      {"type_annotation", kDrop},
      {"type_arguments", kDrop},
      {"type_assertion", kUnwrap},
      {"type_parameters", kDrop},
      {"type_predicate_annotation", kDrop},
      {"unary_expression", {Kind::unary}},
      {"undefined", {Kind::keyword_value, Treatment::leaf}},
      {"update_expression", {Kind::assignment}},
      {"variable_declaration", {Kind::variables}},
      {"variable_declarator", {Kind::declarator}},
  };
  const Rule* rule = find_in(rules, name);
  return rule != nullptr ? *rule : Rule{};
}

Rule rule_for_token(std::string_view name) {
  if (name == ",") return {.treatment = Treatment::comma};
  const std::initializer_list<std::string_view> meaningful{"default", "*",   "const", "async",
                                                           "get",     "set", "type",  "?."};
  return {Kind::token, contains(meaningful, name) ? Treatment::leaf : Treatment::drop};
}

Rule rule_for(TSSymbol symbol) {
  static const std::vector<Rule> rules = [] {
    const TSLanguage* language = tree_sitter_typescript();
    std::vector<Rule> all;
    for (TSSymbol each = 0; each < ts_language_symbol_count(language); ++each) {
      const std::string_view name = ts_language_symbol_name(language, each);
      const bool named = ts_language_symbol_type(language, each) == TSSymbolTypeRegular;
      all.push_back(named ? rule_for_named(name) : rule_for_token(name));
    }
    return all;
  }();
  return symbol < rules.size() ? rules[symbol] : Rule{Kind::malformed, Treatment::leaf};
}

// These stand between an expression and its parts, and are no level of nesting to a reader.
bool adds_depth(Kind kind) {
  return kind != Kind::pair && kind != Kind::arguments && kind != Kind::spread &&
         kind != Kind::substitution && kind != Kind::declarator;
}

/// Copies what matters of the parser's tree, which is many times larger and is freed at once.
class Copier {
 public:
  Copier(TSNode root, std::string_view text, std::pmr::memory_resource& memory)
      : cursor_(ts_tree_cursor_new(root)),
        text_(text),
        memory_(memory),
        has_errors_(ts_node_has_error(root)) {}
  Copier(const Copier&) = delete;
  Copier& operator=(const Copier&) = delete;
  ~Copier() { ts_tree_cursor_delete(&cursor_); }

  Node copy_root() {
    const TSNode root = ts_tree_cursor_current_node(&cursor_);
    return copy(root, rule_for(ts_node_symbol(root)), -1);
  }

 private:
  bool has_error(TSNode source) const { return has_errors_ && ts_node_has_error(source); }

  Node copy(TSNode source, Rule rule, int depth) {
    const std::uint32_t begin = ts_node_start_byte(source);
    Node node{.text = text_.substr(begin, ts_node_end_byte(source) - begin),
              .line = ts_node_start_point(source).row + 1,
              .kind = rule.kind,
              .flawed = has_error(source)};
    if (depth > kDeepestNesting) {
      node.kind = Kind::too_deep;
      node.flawed = true;
      return node;
    }
    if (rule.treatment == Treatment::leaf && !node.flawed) return node;
    copy_children(node, adds_depth(rule.kind) ? depth + 1 : depth);
    if (node.flawed && std::ranges::none_of(node.children, &Node::flawed)) node.kind = Kind::malformed;
    return rule.treatment == Treatment::unwrap && !node.flawed && !node.children.empty() ? node.first()
                                                                                         : node;
  }

  void copy_children(Node& parent, int depth) {
    if (!ts_tree_cursor_goto_first_child(&cursor_)) return;
    const std::size_t first = siblings_.size();
    const bool keeps_tokens = parent.kind == Kind::unary || parent.kind == Kind::binary;
    std::size_t commas = 0;
    do {
      const TSNode source = ts_tree_cursor_current_node(&cursor_);
      Rule rule = rule_for(ts_node_symbol(source));
      if (keeps_tokens && rule.kind == Kind::token) rule.treatment = Treatment::leaf;
      // A hole, as in `[a, , b]`, would shift the items after it.
      if (rule.treatment == Treatment::comma && ++commas > siblings_.size() - first)
        parent.kind = Kind::other;
      if ((rule.treatment == Treatment::drop || rule.treatment == Treatment::comma) && !has_error(source)) {
        continue;
      }
      const Node child = copy(source, rule, depth);
      parent.flawed |= child.flawed;
      siblings_.push_back(child);
    } while (ts_tree_cursor_goto_next_sibling(&cursor_));
    ts_tree_cursor_goto_parent(&cursor_);

    const std::size_t count = siblings_.size() - first;
    Node* stored = std::pmr::polymorphic_allocator<Node>(&memory_).allocate(count);
    std::ranges::uninitialized_copy(std::span(siblings_).subspan(first), std::span(stored, count));
    parent.children = {stored, count};
    siblings_.resize(first);
  }

  TSTreeCursor cursor_;
  std::string_view text_;
  std::pmr::memory_resource& memory_;
  bool has_errors_;
  std::vector<Node> siblings_;
};

struct DeleteParser {
  void operator()(TSParser* parser) const noexcept { ts_parser_delete(parser); }
};
struct DeleteTree {
  void operator()(TSTree* tree) const noexcept { ts_tree_delete(tree); }
};

}  // namespace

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

Syntax::Syntax(std::string path, std::string text) : path_(std::move(path)), text_(std::move(text)) {
  const std::unique_ptr<TSParser, DeleteParser> parser(ts_parser_new());
  ts_parser_set_language(parser.get(), tree_sitter_typescript());
  const std::unique_ptr<TSTree, DeleteTree> tree(
      ts_parser_parse_string(parser.get(), nullptr, text_.data(), static_cast<std::uint32_t>(text_.size())));
  root_ = Copier(ts_tree_root_node(tree.get()), text_, nodes_).copy_root();
}

std::size_t Syntax::offset_of(const Node& node) const {
  return node.text.data() == nullptr ? 0 : static_cast<std::size_t>(node.text.data() - text_.data());
}

Location Syntax::location_of(const Node& node) const {
  return locate(path_, text_, offset_of(node), offset_of(node) + node.text.size());
}

Diagnostic Syntax::flaw_in(const Node& node) const {
  const Node* flaw = &node;
  while (const Node* inner = find_where(flaw->children, [](const Node& each) { return each.flawed; })) {
    flaw = inner;
  }
  if (flaw->kind == Kind::too_deep) {
    return {.code = "model-too-deep",
            .message = fmt::format("the code is nested more than {} deep", kDeepestNesting),
            .hint = "move the inner parts into constants",
            .location = location_of(*flaw)};
  }
  return {.code = "model-syntax",
          .message = flaw->text.empty() ? "something is missing here" : "this is not valid TypeScript",
          .hint = "look for an unclosed bracket or quote, or a missing comma",
          .location = location_of(*flaw)};
}

}  // namespace varve::models
