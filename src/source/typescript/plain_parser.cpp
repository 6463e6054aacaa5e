#include <algorithm>
#include <array>

#include "base/values.hpp"
#include "source/typescript/parsers.hpp"
#include "source/typescript/plain_scanner.hpp"

namespace varve::models {
namespace {

using Words = std::initializer_list<std::string_view>;

// Well below the limit on nesting, so that only `parse_fully` has to enforce that limit.
constexpr int kDeepestPlain = kDeepestNesting / 5;

/// Whether a word has a meaning of its own somewhere in TypeScript, other than as a property's name.
bool is_keyword(std::string_view word) {
  constexpr auto kSorted = std::to_array<std::string_view>(
      {"abstract",   "accessor", "any",       "as",        "assert",     "asserts",   "async",    "await",
       "boolean",    "break",    "case",      "catch",     "class",      "const",     "continue", "debugger",
       "declare",    "default",  "delete",    "do",        "else",       "enum",      "export",   "extends",
       "false",      "finally",  "for",       "from",      "function",   "get",       "global",   "if",
       "implements", "import",   "in",        "infer",     "instanceof", "interface", "is",       "keyof",
       "let",        "module",   "namespace", "never",     "new",        "null",      "number",   "object",
       "of",         "override", "private",   "protected", "public",     "readonly",  "require",  "return",
       "satisfies",  "set",      "static",    "string",    "super",      "switch",    "symbol",   "this",
       "throw",      "true",     "try",       "type",      "typeof",     "undefined", "unique",   "unknown",
       "using",      "var",      "void",      "while",     "with",       "yield"});
  static_assert(std::ranges::is_sorted(kSorted));
  return std::ranges::binary_search(kSorted, word);
}

struct Operator {
  std::string_view symbol;
  int precedence = 0;
};

bool is_shallow(const Node& node, int room) {
  return room > 0 &&
         std::ranges::all_of(node.children, [room](const Node& each) { return is_shallow(each, room - 1); });
}

/// Recursive descent. Each rule leaves one node on the stack.
class PlainParser {
 public:
  PlainParser(std::string_view text, std::pmr::memory_resource& memory) : in_(text), stack_(memory) {}

  Node program() {
    const Start start = here();
    while (in_.peek() != '\0') top_level_statement();
    const Node root{.children = stack_.pop_from(start.first_child), .line = start.line};
    require(is_shallow(root, kDeepestPlain));
    return root;
  }

 private:
  struct Start {
    std::size_t position;
    std::uint32_t line;
    std::size_t first_child;
  };

  [[nodiscard]] Start here() const { return {in_.position(), in_.line(), stack_.size()}; }

  /// Makes all that was read since `start` one node.
  void finish(const Start& start, Kind kind) {
    const std::span<const Node> children = stack_.pop_from(start.first_child);
    stack_.push({.text = in_.since(start.position), .children = children, .line = start.line, .kind = kind});
  }

  void leaf(Kind kind, std::size_t length) {
    require(length > 0);
    const Start start = here();
    in_.take(length);
    finish(start, kind);
  }

  void leaf(Kind kind, void (PlainScanner::*take)()) {
    const Start start = here();
    (in_.*take)();
    finish(start, kind);
  }

  void name() {
    require(!is_keyword(in_.word()));
    leaf(Kind::identifier, in_.word().size());
  }

  bool skip_word(std::string_view word) {
    if (!in_.sees(word) || in_.word() != word) return false;
    in_.take(word.size());
    require(!in_.starts_line());  // After a keyword, a line break may end the statement.
    return true;
  }

  bool keep_word(std::string_view word) {
    if (in_.word() != word) return false;
    leaf(Kind::token, word.size());
    return true;
  }

  void list(Kind kind, char opening, char closing, void (PlainParser::*item)()) {
    const Start start = here();
    in_.expect(opening);
    while (!in_.take_if(closing)) {
      (this->*item)();
      require(in_.take_if(',') || in_.peek() == closing);
    }
    finish(start, kind);
  }

  void top_level_statement() {
    const Start start = here();
    if (skip_word("import")) {
      keep_word("type");
      const Start clause = here();
      list(Kind::specifiers, '{', '}', &PlainParser::import_specifier);
      finish(clause, Kind::other);
      require(skip_word("from"));
      leaf(Kind::string, &PlainScanner::take_string);
      end_statement(start, Kind::import_statement);
    } else if (!skip_word("export")) {
      constant();
    } else if (keep_word("default")) {
      expression();
      end_statement(start, Kind::export_statement);
    } else {
      constant();
      finish(start, Kind::export_statement);
    }
  }

  void import_specifier() {
    const Start start = here();
    name();
    finish(start, Kind::other);
  }

  // A line break ends a statement only where nothing could continue it.
  void end_statement(const Start& start, Kind kind) {
    require(in_.take_if(';') || in_.peek() == '}' || in_.peek() == '\0' ||
            (in_.starts_line() && contains(Words{"import", "export", "const", "return"}, in_.word())));
    finish(start, kind);
  }

  void constant() {
    const Start start = here();
    require(keep_word("const"));
    const Start declarator = here();
    name();
    if (in_.take_if(':')) skip_type();
    require(!in_.starts_line());
    in_.expect('=');
    expression();
    finish(declarator, Kind::declarator);
    end_statement(start, Kind::variables);
  }

  void block() {
    const Start start = here();
    in_.expect('{');
    while (!in_.take_if('}')) {
      const Start statement = here();
      if (!skip_word("return")) {
        constant();
        continue;
      }
      expression();
      end_statement(statement, Kind::return_statement);
    }
    finish(start, Kind::block);
  }

  void skip_type() {
    const std::string_view type = in_.word();
    require(!type.empty() &&
            (!is_keyword(type) || contains(Words{"any", "boolean", "number", "string"}, type)));
    in_.take(type.size());
    if (in_.sees("[]") && !in_.starts_line()) in_.take(2);
  }

  void expression() {
    require(++depth_ < kDeepestPlain);
    const Start start = here();
    if (sees_function()) {
      function();
    } else if (binary(1) && !in_.starts_line() && (skip_word("as") || skip_word("satisfies"))) {
      if (!skip_word("const")) skip_type();
    } else if (in_.take_if('?')) {
      expression();
      in_.expect(':');
      expression();
      finish(start, Kind::conditional);
    }
    --depth_;
  }

  [[nodiscard]] bool sees_function() const {
    PlainScanner ahead = in_;
    const bool in_parentheses = ahead.take_if('(');
    ahead.take(ahead.word().size());
    if (!in_parentheses) return ahead.sees("=>");
    return ahead.peek() == ',' || ahead.peek() == ':' || (ahead.take_if(')') && ahead.sees("=>"));
  }

  void function() {
    const Start start = here();
    in_.peek() == '(' ? list(Kind::parameters, '(', ')', &PlainParser::parameter) : name();
    require(in_.sees("=>") && !in_.starts_line());
    in_.take(2);
    in_.peek() == '{' ? block() : expression();
    finish(start, Kind::function);
  }

  void parameter() {
    const Start start = here();
    name();
    if (in_.take_if(':')) skip_type();
    finish(start, Kind::defaulted);
  }

  [[nodiscard]] Operator next_operator() const {
    constexpr std::array<Operator, 9> kOperators{
        {{"||", 1}, {"&&", 2}, {"===", 3}, {"!==", 3}, {"+", 4}, {"-", 4}, {"*", 5}, {"/", 5}, {"%", 5}}};
    const Operator* found = find_where(kOperators, [this](const Operator& each) {
      return each.symbol[0] == in_.peek() && in_.sees(each.symbol);
    });
    if (found == nullptr) return {};
    require(in_.peek(found->symbol.size()) == ' ' && !in_.starts_line());  // Not `++`, `+=` or `**`.
    return *found;
  }

  /// True if there was just one operand, without any operator.
  bool binary(int weakest) {
    const Start start = here();
    bool alone = in_.peek() != '-' && in_.peek() != '!';
    if (!alone) leaf(Kind::token, 1);
    chain();
    if (!alone) finish(start, Kind::unary);
    for (Operator next = next_operator(); next.precedence >= weakest; next = next_operator()) {
      leaf(Kind::token, next.symbol.size());
      binary(next.precedence + 1);
      finish(start, Kind::binary);
      alone = false;
    }
    return alone;
  }

  void chain() {
    const Start start = here();
    primary();
    while (in_.peek() == '.' || in_.peek() == '(' || in_.peek() == '[') {
      if (in_.take_if('.')) {
        leaf(Kind::property_name, in_.word().size());
        finish(start, Kind::member);
      } else if (in_.take_if('[')) {
        expression();
        in_.expect(']');
        finish(start, Kind::subscript);
      } else {
        list(Kind::arguments, '(', ')', &PlainParser::item);
        finish(start, Kind::call);
      }
    }
  }

  void primary() {
    const Start start = here();
    const char first = in_.peek();
    if (first == '\'' || first == '"') {
      leaf(Kind::string, &PlainScanner::take_string);
    } else if (is_digit(first)) {
      leaf(Kind::number, &PlainScanner::take_number);
    } else if (first == '/') {
      leaf(Kind::regex, &PlainScanner::take_regex);
    } else if (first == '`') {
      template_string();
    } else if (first == '{') {
      list(Kind::object, '{', '}', &PlainParser::property);
    } else if (first == '[') {
      list(Kind::array, '[', ']', &PlainParser::item);
    } else if (in_.take_if('(')) {
      expression();
      in_.expect(')');
    } else if (skip_word("new")) {
      name();
      list(Kind::arguments, '(', ')', &PlainParser::item);
      finish(start, Kind::construct);
    } else if (contains(Words{"true", "false", "null", "undefined"}, in_.word())) {
      leaf(Kind::keyword_value, in_.word().size());
    } else {
      name();
    }
  }

  void template_string() {
    const Start start = here();
    while (in_.take_template_text()) {
      const Start substitution = here();
      in_.take(2);
      expression();
      require(in_.peek() == '}');
      in_.count_next_as_taken();
      finish(substitution, Kind::substitution);
    }
    finish(start, Kind::template_string);
  }

  void item() {
    const Start start = here();
    const bool spreads = in_.sees("...");
    if (spreads) in_.take(3);
    expression();
    if (spreads) finish(start, Kind::spread);
  }

  void property() {
    if (in_.sees("...")) {
      item();
      return;
    }
    const Start start = here();
    const std::size_t length = in_.word().size();
    length > 0 ? leaf(Kind::property_name, length) : leaf(Kind::string, &PlainScanner::take_string);
    in_.expect(':');
    expression();
    finish(start, Kind::pair);
  }

  PlainScanner in_;
  NodeStack stack_;
  int depth_ = 0;
};

}  // namespace

std::optional<Node> parse_plain(std::string_view text, std::pmr::memory_resource& memory) {
  try {
    return PlainParser(text, memory).program();
  } catch (const NotPlain&) {
    return std::nullopt;
  }
}

}  // namespace varve::models
