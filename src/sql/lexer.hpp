#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "schema/dialect.hpp"

namespace varve {

struct Token {
  enum class Kind : std::uint8_t { word, quoted_name, string, number, symbol };
  Kind kind = Kind::symbol;
  std::string_view text;  ///< As written, quotes included; a view into the input.

  /// Whether this is that keyword, in any case, or that symbol.
  [[nodiscard]] bool is(std::string_view keyword) const;
  [[nodiscard]] bool is_name() const { return kind == Kind::word || kind == Kind::quoted_name; }
};

/// The tokens of some SQL, without white space and comments. An unclosed quote runs to the end.
std::vector<Token> tokenize(Dialect dialect, std::string_view sql);

/// The name that a word or quoted name stands for, or the text of a string.
std::string value_of(Dialect dialect, const Token& token);

}  // namespace varve
