#include "source/typescript/plain_scanner.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace varve::models {
namespace {

bool is_letter(char c) { return is_small_letter(c) || is_capital(c) || c == '_' || c == '$'; }

}  // namespace

PlainScanner::PlainScanner(std::string_view text) : text_(text) {
  // The scanner uses NUL to mark the end, and JavaScript takes the other characters for line breaks.
  for (const std::string_view rare : {std::string_view("\0", 1), {"\r"}, {"\u2028"}, {"\u2029"}}) {
    require(text.find(rare) == std::string_view::npos);
  }
  skip_space();
}

std::string_view PlainScanner::word() const {
  std::size_t length = 0;
  while (is_letter(peek(length)) || (length > 0 && is_digit(peek(length)))) ++length;
  return text_.substr(at_, length);
}

void PlainScanner::take(std::size_t length) {
  at_ += length;
  end_of_last_ = at_;
  line_of_last_ = line_;
  skip_space();
}

bool PlainScanner::take_if(char symbol) {
  if (peek() != symbol) return false;
  take(1);
  return true;
}

void PlainScanner::skip_space() {
  for (char c = peek();; c = peek()) {
    if (c == ' ' || c == '\t' || c == '\n') {
      line_ += c == '\n' ? 1 : 0;
      ++at_;
    } else if (c == '/' && peek(1) == '/') {
      at_ = std::min(text_.find('\n', at_), text_.size());
    } else if (c == '/' && peek(1) == '*') {
      const std::size_t end = text_.find("*/", at_ + 2);
      require(end != std::string_view::npos);
      line_ += static_cast<std::uint32_t>(std::ranges::count(text_.substr(at_, end - at_), '\n'));
      at_ = end + 2;
    } else {
      return;
    }
  }
}

/// The place after the character at `ahead`, or after the simple escape that starts there.
std::size_t PlainScanner::past_escape(std::size_t ahead) const {
  require(peek(ahead) != '\0');
  if (peek(ahead) != '\\') return ahead + 1;
  const char escaped = peek(ahead + 1);
  require(escaped >= ' ' && escaped <= '~' && escaped != 'x' && escaped != 'u' && !is_digit(escaped));
  return ahead + 2;
}

void PlainScanner::take_string() {
  require(peek() == '\'' || peek() == '"');
  std::size_t length = 1;
  for (; peek(length) != peek(); length = past_escape(length)) require(peek(length) != '\n');
  take(length + 1);
}

void PlainScanner::take_number() {
  require(peek() != '0' || (!is_digit(peek(1)) && peek(1) != '_'));
  std::size_t length = 0;
  const auto pass_digits = [&] {
    while (is_digit(peek(length)) || (peek(length) == '_' && is_digit(peek(length + 1)))) ++length;
  };
  pass_digits();
  if (peek(length) == '.' && is_digit(peek(length + 1))) {
    ++length;
    pass_digits();
  }
  require(!is_letter(peek(length)) && peek(length) != '.');
  take(length);
}

void PlainScanner::take_regex() {
  std::size_t length = 1;
  for (bool in_class = false; in_class || peek(length) != '/'; length = past_escape(length)) {
    require(peek(length) != '\n');
    if (peek(length) == '[' || peek(length) == ']') in_class = peek(length) == '[';
  }
  ++length;
  while (is_small_letter(peek(length))) ++length;
  take(length);
}

bool PlainScanner::take_template_text() {
  std::size_t length = 1;
  for (; peek(length) != '`'; length = past_escape(length)) {
    if (peek(length) == '$' && peek(length + 1) == '{') {
      at_ += length;
      return true;
    }
    line_ += peek(length) == '\n' ? 1 : 0;
  }
  take(length + 1);
  return false;
}

}  // namespace varve::models
