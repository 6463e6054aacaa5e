#pragma once

// The tokens of the plain parser.

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace varve::models {

/// Thrown at any construct that the plain parser does not support. tree-sitter then reads the file.
struct NotPlain {};

inline void require(bool condition) {
  if (!condition) throw NotPlain{};
}

/// Stands at the start of a token, past any space and comments. The parser says what kind it expects, since
/// only the grammar can tell a regular expression from a division.
class PlainScanner {
 public:
  explicit PlainScanner(std::string_view text);

  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  [[nodiscard]] bool sees(std::string_view symbol) const { return text_.substr(at_).starts_with(symbol); }
  /// The name or keyword that comes next, or nothing.
  [[nodiscard]] std::string_view word() const;
  [[nodiscard]] std::size_t position() const { return at_; }
  [[nodiscard]] std::uint32_t line() const { return line_; }
  [[nodiscard]] bool starts_line() const { return line_ != line_of_last_; }
  /// From `begin` to the end of the last token.
  [[nodiscard]] std::string_view since(std::size_t begin) const {
    return text_.substr(begin, end_of_last_ - begin);
  }

  void take(std::size_t length);
  bool take_if(char symbol);
  void expect(char symbol) { require(take_if(symbol)); }
  void take_string();
  void take_number();
  void take_regex();
  /// From a "`" or "}" over a template's text. True if it stopped at a `${`, false if it took the last "`".
  bool take_template_text();
  /// Makes the `}` of a substitution part of `since`, without passing what follows as if it were space.
  void count_next_as_taken() { end_of_last_ = at_ + 1; }

 private:
  [[nodiscard]] std::size_t past_escape(std::size_t ahead) const;
  void skip_space();

  std::string_view text_;
  std::size_t at_ = 0;
  std::size_t end_of_last_ = 0;
  std::uint32_t line_ = 1;
  std::uint32_t line_of_last_ = 1;
};

}  // namespace varve::models
