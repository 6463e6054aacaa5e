#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sql/lexer.hpp"

namespace varve {

struct QualifiedName {
  std::string qualifier;  ///< The part before the last dot, if any.
  std::string name;
};

/// Walks SQL token by token, lexing no further than it is asked to. It never throws and never runs past
/// the end. A copy is a bookmark. Every view that it gives is into the input.
class Cursor {
 public:
  Cursor(Dialect dialect, std::string_view sql);

  [[nodiscard]] Dialect dialect() const { return dialect_; }
  [[nodiscard]] bool at_end() const { return current_.text.empty(); }
  /// The token that `next` will give. At the end its text is empty.
  [[nodiscard]] const Token& peek() const { return current_; }
  Token next();

  /// Whether these keywords or symbols come next. Spaces separate them: "IF NOT EXISTS".
  [[nodiscard]] bool at(std::string_view phrase) const;
  [[nodiscard]] bool at_any(std::initializer_list<std::string_view> phrases) const;
  /// Whether one of them comes here or later, outside parentheses.
  [[nodiscard]] bool reaches(std::initializer_list<std::string_view> phrases) const;
  /// Like `at`, and passes over them if they do.
  bool accept(std::string_view phrase);
  bool accept_any(std::initializer_list<std::string_view> phrases);

  /// Takes one word, quoted name or string as its value. Before anything else it stays, and gives "".
  std::string name();
  QualifiedName qualified_name();

  /// Takes balanced parentheses and gives what they hold. Nothing if none open here.
  std::optional<std::string_view> parenthesized();
  /// Passes over one token, or over balanced parentheses.
  void skip();
  /// Skips up to one of the phrases outside parentheses, or to the end. Gives the text passed over.
  std::string_view skip_to(std::initializer_list<std::string_view> phrases);

  /// The text from a token that was taken to the last one taken, both included.
  [[nodiscard]] std::string_view text_from(const Token& first) const;
  /// The text from the next token to the end of the input.
  [[nodiscard]] std::string_view rest() const;

 private:
  Dialect dialect_;
  std::string_view unread_;
  Token current_;
  const char* taken_end_;
};

/// The items of a list, cut at the commas outside parentheses.
std::vector<std::string_view> split_list(Dialect dialect, std::string_view sql);

/// The name or string that starts each item of a list.
std::vector<std::string> names_in(Dialect dialect, std::string_view list);

/// An expression without the parentheses that enclose all of it.
std::string_view unparenthesized(Dialect dialect, std::string_view sql);

}  // namespace varve
