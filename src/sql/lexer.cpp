#include "sql/lexer.hpp"

#include <algorithm>
#include <charconv>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "sql/cursor.hpp"

namespace varve {
namespace {

/// Takes up to `most` digits off the front of `rest`. Nothing if there is none.
std::optional<char32_t> take_digits(std::string_view& rest, std::size_t most, int base) {
  std::uint32_t value = 0;
  const std::string_view digits = rest.substr(0, most);
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (error != std::errc{}) return std::nullopt;
  rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
  return value;
}

char translated(char letter, std::string_view letters, std::string_view meanings) {
  const std::size_t found = letters.find(letter);
  return found == std::string_view::npos ? letter : meanings[found];
}

// Each of these takes what follows a backslash off the front of `rest`.
void unescape_postgres(std::string_view& rest, std::string& text) {
  if (const auto octal = take_digits(rest, 3, 8)) {
    text += static_cast<char>(*octal);
    return;
  }
  const char letter = rest.front();
  rest.remove_prefix(1);
  if (letter == 'x') {
    text += static_cast<char>(take_digits(rest, 2, 16).value_or('x'));
  } else if (letter == 'u' || letter == 'U') {
    append_utf8(text, std::min(take_digits(rest, letter == 'u' ? 4 : 8, 16).value_or(letter), U'\x10FFFF'));
  } else {
    text += translated(letter, "bfnrt", "\b\f\n\r\t");
  }
}

void unescape_mysql(std::string_view& rest, std::string& text) {
  using namespace std::string_view_literals;
  if (rest.front() == '%' || rest.front() == '_') text += '\\';
  text += translated(rest.front(), "0bnrtZ", "\0\b\n\r\t\x1A"sv);
  rest.remove_prefix(1);
}

using Unescape = void (*)(std::string_view&, std::string&);

std::string unquote(std::string_view quoted, Unescape unescape) {
  const char mark = quoted.front() == '[' ? ']' : quoted.front();
  std::string text;
  for (std::string_view rest = quoted.substr(1); !rest.empty();) {
    const char next = rest.front();
    rest.remove_prefix(1);
    if (next == '\\' && unescape != nullptr && !rest.empty()) {
      unescape(rest, text);
      continue;
    }
    if (next == mark) {
      if (rest.empty()) break;
      rest.remove_prefix(1);
    }
    text += next;
  }
  return text;
}

std::string string_value(Dialect dialect, std::string_view text) {
  if (text.front() == '$') {
    const std::string_view tag = text.substr(0, text.find('$', 1) + 1);
    text.remove_prefix(tag.size());
    if (text.ends_with(tag)) text.remove_suffix(tag.size());
    return std::string(text);
  }
  const std::string_view quoted = text.substr(text.find_first_of("'\""));
  if (syntax_of(dialect).backslash_escapes) return unquote(quoted, unescape_mysql);
  return unquote(quoted, text.front() == 'E' || text.front() == 'e' ? unescape_postgres : nullptr);
}

}  // namespace

bool Token::is(std::string_view keyword) const {
  return text.size() == keyword.size() && (kind == Kind::word || kind == Kind::symbol) &&
         equal_ignoring_case(text, keyword);
}

std::vector<Token> tokenize(Dialect dialect, std::string_view sql) {
  std::vector<Token> tokens;
  for (Cursor cursor(dialect, sql); !cursor.at_end();) tokens.push_back(cursor.next());
  return tokens;
}

std::string value_of(Dialect dialect, const Token& token) {
  if (token.kind == Token::Kind::string) return string_value(dialect, token.text);
  if (token.kind == Token::Kind::quoted_name) return unquote(token.text, nullptr);
  if (token.kind == Token::Kind::word && syntax_of(dialect).lowers_bare_names) return lower(token.text);
  return std::string(token.text);
}

}  // namespace varve
