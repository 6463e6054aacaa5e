#pragma once

// The lexical rules of each dialect. Most code wants `tokenize` or a `Cursor` instead.

#include <cstddef>
#include <cstdint>
#include <string_view>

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
};

/// How many bytes past its end can decide what a lexeme is.
inline constexpr std::size_t kLookahead = 4;

/// The lexeme that starts `sql`, which is not empty. An unclosed quote or comment runs to the end.
Lexeme scan(Dialect dialect, std::string_view sql);

}  // namespace varve
