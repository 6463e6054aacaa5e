#pragma once

// The lexical rules of each dialect. Most code wants `tokenize` or a `Cursor` instead.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "engine/capabilities/capabilities.hpp"
#include "sql/lexer.hpp"

namespace varve {

/// A run of bytes with one meaning.
struct Lexeme {
  enum class Role : std::uint8_t {
    blank,    ///< White space or a comment.
    wrapper,  ///< Either end of MySQL's `/*! ... */`, whose content runs.
    token,
  };
  Role role = Role::blank;
  Token::Kind kind = Token::Kind::symbol;
  std::size_t size = 0;
  bool unclosed = false;  ///< A quote or comment that ran to the end of the text.
};

/// The settings of a session that decide where a quote ends.
struct Quoting {
  bool backslash_escapes = false;
  bool double_quotes_are_names = true;

  /// As varve's sessions begin.
  static Quoting usual(Dialect dialect) {
    return {syntax_of(dialect).backslash_escapes, !syntax_of(dialect).double_quoted_strings};
  }
};

/// How many bytes past its end can decide what a lexeme is.
inline constexpr std::size_t kLookahead = 4;

/// The lexeme that starts `sql`, which is not empty. An unclosed quote or comment runs to the end.
Lexeme scan(Dialect dialect, Quoting quoting, std::string_view sql);
inline Lexeme scan(Dialect dialect, std::string_view sql) {
  return scan(dialect, Quoting::usual(dialect), sql);
}

}  // namespace varve
