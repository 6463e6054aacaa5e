#include "sql/scanner.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace varve {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
         static_cast<unsigned char>(c) >= 0x80;
}
constexpr bool is_tag_part(char c) { return is_letter(c) || is_digit(c); }
constexpr bool is_word_part(char c) { return is_tag_part(c) || c == '$'; }

char at(std::string_view sql, std::size_t index) { return index < sql.size() ? sql[index] : '\0'; }

template <class Test>
std::size_t skip_while(std::string_view sql, std::size_t from, Test test) {
  while (from < sql.size() && test(sql[from])) ++from;
  return from;
}

/// Like the other ends below, it is `kNowhere` when the text ends first.
std::size_t past(std::string_view sql, std::size_t from, std::string_view closing) {
  const std::size_t found = sql.find(closing, from);
  return found == kNowhere ? kNowhere : found + closing.size();
}

Lexeme blank(std::size_t size) { return {.size = size}; }
Lexeme wrapper(std::size_t size) { return {.role = Lexeme::Role::wrapper, .size = size}; }
Lexeme token(Token::Kind kind, std::size_t size) {
  return {.role = Lexeme::Role::token, .kind = kind, .size = size};
}

enum class Backslash : std::uint8_t { plain, escapes };

std::size_t quoted_end(std::string_view sql, std::size_t opening, Backslash backslash) {
  const char mark = sql[opening];
  for (std::size_t found = sql.find(mark, opening + 1); found != kNowhere;
       found = sql.find(mark, found + 1)) {
    const bool escaped =
        backslash == Backslash::escapes && (found - sql.find_last_not_of('\\', found - 1)) % 2 == 0;
    if (escaped) continue;
    if (at(sql, found + 1) != mark) return found + 1;
    ++found;
  }
  return kNowhere;
}

std::size_t nested_comment_end(std::string_view sql) {
  std::size_t depth = 0;
  for (std::size_t i = 0; i + 1 < sql.size(); ++i) {
    if (sql[i] == '/' && sql[i + 1] == '*') {
      ++depth;
      ++i;
    } else if (sql[i] == '*' && sql[i + 1] == '/') {
      if (--depth == 0) return i + 2;
      ++i;
    }
  }
  return kNowhere;
}

Lexeme block_comment(const Syntax& syntax, std::string_view sql) {
  if (syntax.nested_comments) return blank(nested_comment_end(sql));
  if (syntax.executable_comments && (sql.starts_with("/*!") || sql.starts_with("/*M!"))) {
    const std::size_t version = sql.find('!') + 1;
    const std::size_t end = skip_while(sql, version, is_digit);
    // No server has this version: dumps use it to address the client.
    if (sql.substr(version, end - version) != "999999") return wrapper(end);
  }
  return blank(past(sql, 2, "*/"));
}

Lexeme line_comment(std::string_view sql) { return blank(std::min(past(sql, 0, "\n"), sql.size())); }

Lexeme symbol(std::string_view sql) {
  static constexpr std::array<std::string_view, 8> kOperators{
      "->>", "->", "::", "<=", ">=", "<>", "!=", "||"};
  const auto* found = std::ranges::find_if(kOperators, [sql](auto text) { return sql.starts_with(text); });
  return token(Token::Kind::symbol, found == kOperators.end() ? 1 : found->size());
}

Lexeme number(const Syntax& syntax, std::string_view sql) {
  const std::size_t whole = skip_while(sql, 0, is_digit);
  std::size_t end = at(sql, whole) == '.' ? skip_while(sql, whole + 1, is_digit) : whole;
  if (at(sql, end) == 'e' || at(sql, end) == 'E') {
    const std::size_t digits = end + (at(sql, end + 1) == '+' || at(sql, end + 1) == '-' ? 2 : 1);
    if (is_digit(at(sql, digits))) end = skip_while(sql, digits, is_digit);
  }
  if (end != whole || !is_letter(at(sql, end))) return token(Token::Kind::number, end);
  // Letters make it hexadecimal or binary, or on MySQL a name.
  const bool is_name = syntax.names_start_with_digit && !sql.starts_with("0x") && !sql.starts_with("0b");
  return token(is_name ? Token::Kind::word : Token::Kind::number, skip_while(sql, end, is_word_part));
}

Lexeme dollar(std::string_view sql) {
  const std::size_t tag_end = skip_while(sql, 1, is_tag_part);
  if (at(sql, tag_end) != '$' || is_digit(at(sql, 1))) return token(Token::Kind::word, tag_end);
  // A tag holds no `$`, so each failed comparison ends before the next candidate and this stays linear.
  const std::string_view tag = sql.substr(0, tag_end + 1);
  return token(Token::Kind::string, past(sql, tag.size(), tag));
}

Backslash backslash_in_strings(Quoting quoting) {
  return quoting.backslash_escapes ? Backslash::escapes : Backslash::plain;
}

/// A word, or a literal that a letter introduces.
Lexeme word(const Syntax& syntax, Quoting quoting, std::string_view sql) {
  const std::size_t end = skip_while(sql, 0, is_word_part);
  if (end != 1) return token(Token::Kind::word, end);
  const char letter = static_cast<char>(sql[0] | 0x20);
  if (at(sql, 1) == '\'') {
    if (letter == 'e' && syntax.escape_strings) {
      return token(Token::Kind::string, quoted_end(sql, 1, Backslash::escapes));
    }
    if (letter == 'x' || (syntax.prefixed_strings && (letter == 'b' || letter == 'n'))) {
      return token(Token::Kind::string, quoted_end(sql, 1, backslash_in_strings(quoting)));
    }
  }
  return token(Token::Kind::word, 1);
}

Lexeme dash(const Syntax& syntax, std::string_view sql) {
  const bool comment =
      at(sql, 1) == '-' && (!syntax.dashes_need_space || static_cast<unsigned char>(at(sql, 2)) <= ' ');
  return comment ? line_comment(sql) : symbol(sql);
}

Lexeme punctuation(const Syntax& syntax, Quoting quoting, std::string_view sql) {
  switch (sql[0]) {
    case '\'':
      return token(Token::Kind::string, quoted_end(sql, 0, backslash_in_strings(quoting)));
    case '"':
      if (quoting.double_quotes_are_names)
        return token(Token::Kind::quoted_name, quoted_end(sql, 0, Backslash::plain));
      return token(Token::Kind::string, quoted_end(sql, 0, backslash_in_strings(quoting)));
    case '`':
      if (!syntax.backtick_names) break;
      return token(Token::Kind::quoted_name, quoted_end(sql, 0, Backslash::plain));
    case '[':
      if (!syntax.bracket_names) break;
      return token(Token::Kind::quoted_name, past(sql, 1, "]"));
    case '$':
      return syntax.dollar_quotes ? dollar(sql) : token(Token::Kind::word, skip_while(sql, 0, is_word_part));
    case '-':
      return dash(syntax, sql);
    case '#':
      if (syntax.hash_comments) return line_comment(sql);
      break;
    case '/':
      if (at(sql, 1) == '*') return block_comment(syntax, sql);
      break;
    case '*':
      if (syntax.executable_comments && at(sql, 1) == '/' && at(sql, 2) != '*') return wrapper(2);
      break;
    case '.':
      if (is_digit(at(sql, 1))) return number(syntax, sql);
      break;
    case '(':
    case ')':
    case ',':
    case ';':
      break;
    default:
      return symbol(sql);
  }
  return token(Token::Kind::symbol, 1);
}

}  // namespace

Lexeme scan(Dialect dialect, Quoting quoting, std::string_view sql) {
  const Syntax& syntax = syntax_of(dialect);
  if (is_space(sql[0])) return blank(skip_while(sql, 1, is_space));
  if (is_digit(sql[0])) return number(syntax, sql);
  Lexeme lexeme = is_letter(sql[0]) ? word(syntax, quoting, sql) : punctuation(syntax, quoting, sql);
  lexeme.unclosed = lexeme.size == kNowhere;
  if (lexeme.unclosed) lexeme.size = sql.size();
  return lexeme;
}

}  // namespace varve
