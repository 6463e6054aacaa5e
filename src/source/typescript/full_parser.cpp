#include <tree_sitter/api.h>

#include <algorithm>
#include <map>
#include <memory>
#include <vector>

#include "base/values.hpp"
#include "source/typescript/parsers.hpp"

extern "C" const TSLanguage* tree_sitter_typescript();

namespace varve::models {
namespace {

/// How a node of tree-sitter's tree is copied into ours.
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
    const auto count = static_cast<TSSymbol>(ts_language_symbol_count(language));
    for (TSSymbol each = 0; each < count; ++each) {
      const std::string_view name = ts_language_symbol_name(language, each);
      const bool named = ts_language_symbol_type(language, each) == TSSymbolTypeRegular;
      all.push_back(named ? rule_for_named(name) : rule_for_token(name));
    }
    return all;
  }();
  return symbol < rules.size() ? rules[symbol] : Rule{Kind::malformed, Treatment::leaf};
}

// Kinds that only connect an expression to its parts do not count towards the limit on nesting.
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
        siblings_(memory),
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
      siblings_.push(child);
    } while (ts_tree_cursor_goto_next_sibling(&cursor_));
    ts_tree_cursor_goto_parent(&cursor_);
    parent.children = siblings_.pop_from(first);
  }

  TSTreeCursor cursor_;
  std::string_view text_;
  NodeStack siblings_;
  bool has_errors_;
};

struct DeleteParser {
  void operator()(TSParser* parser) const noexcept { ts_parser_delete(parser); }
};
struct DeleteTree {
  void operator()(TSTree* tree) const noexcept { ts_tree_delete(tree); }
};

}  // namespace

Node parse_fully(std::string_view text, std::pmr::memory_resource& memory) {
  // A binary file would keep the parser's error recovery busy for many seconds.
  if (const std::size_t nul = text.find('\0'); nul != std::string_view::npos) {
    return {.text = text.substr(nul, 1), .kind = Kind::malformed, .flawed = true};
  }
  const std::unique_ptr<TSParser, DeleteParser> parser(ts_parser_new());
  ts_parser_set_language(parser.get(), tree_sitter_typescript());
  const std::unique_ptr<TSTree, DeleteTree> tree(
      ts_parser_parse_string(parser.get(), nullptr, text.data(), static_cast<std::uint32_t>(text.size())));
  return Copier(ts_tree_root_node(tree.get()), text, memory).copy_root();
}

}  // namespace varve::models
