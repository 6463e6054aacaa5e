#include "engine/rules/dialect_marks.hpp"

#include <span>

#include "sql/lexer.hpp"

namespace varve {
namespace {

// `serial`, `engine` and `pragma` make good column names, so a word counts only in its keyword's place.
std::optional<DialectMark> mark_at(std::span<const Token> tokens, std::size_t at) {
  const auto before = [&](std::size_t distance, std::string_view word) {
    return at >= distance && tokens[at - distance].is(word);
  };
  const Token& token = tokens[at];
  const auto mark = [&](Dialect dialect, std::optional<Dialect> also = {}) {
    return DialectMark{dialect, token.text, also};
  };
  const bool follows_name = at > 0 && tokens[at - 1].kind != Token::Kind::symbol && !before(1, "DISTINCT") &&
                            !before(1, "SELECT") && !before(1, "NOT");
  const bool is_type = follows_name && (before(2, "(") || before(2, ",") || before(2, "COLUMN"));

  if (token.is("AUTOINCREMENT") || (token.is("ROWID") && before(1, "WITHOUT")) ||
      (token.is("PRAGMA") && (at == 0 || before(1, ";")))) {
    return mark(Dialect::sqlite);
  }
  if ((token.is("AUTO_INCREMENT") && follows_name) || (token.is("ENGINE") && before(1, ")"))) {
    return mark(Dialect::mysql);
  }
  if (token.is("SERIAL") && is_type) return mark(Dialect::postgres, Dialect::mysql);
  if ((token.is("BIGSERIAL") && is_type) ||
      (token.is("IDENTITY") && before(1, "AS") && (before(2, "ALWAYS") || before(2, "DEFAULT")))) {
    return mark(Dialect::postgres);
  }
  if (token.is("TYPE") && before(1, "CREATE")) return mark(Dialect::postgres, Dialect::sqlite);
  return std::nullopt;
}

}  // namespace

std::vector<DialectMark> dialect_marks(Dialect reading, std::string_view sql) {
  const std::vector<Token> tokens = tokenize(reading, sql);
  std::vector<DialectMark> marks;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].kind != Token::Kind::word) continue;
    if (const std::optional<DialectMark> mark = mark_at(tokens, at)) marks.push_back(*mark);
  }
  return marks;
}

}  // namespace varve
