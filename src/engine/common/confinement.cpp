#include "engine/common/confinement.hpp"

#include <fmt/core.h>

#include <array>

#include "base/text.hpp"
#include "base/values.hpp"

namespace varve {
namespace {

/// How deep strings within strings are read.
constexpr int kDeepestString = 3;

bool opens_block(const Token& token) {
  return token.is("BEGIN") || token.is("THEN") || token.is("ELSE") || token.is("LOOP") || token.is("DO");
}

}  // namespace

Confinement::Finding Confinement::search(std::string_view sql, int depth) const {
  Cursor cursor(dialect_, sql);
  const bool holds_code = depth > 0 || executes_strings(cursor);
  const bool has_body = holds_code || (cursor.at_any({"CREATE", "ALTER"}) && later(cursor, {"BEGIN"}));
  Token previous{.text = ";"};
  bool is_message = false;
  for (; !cursor.at_end(); previous = cursor.next()) {
    const Token token = cursor.peek();
    const bool starts = previous.is(";") || (has_body && opens_block(previous));
    Finding found = starts ? in_command(cursor) : std::nullopt;
    if (!found && token.is_name()) found = in_name(sql, previous, cursor);
    is_message = !starts && (is_message || previous.is("RAISE") || previous.is("ASSERT"));
    if (!found && holds_code && !is_message && depth < kDeepestString && token.kind == Token::Kind::string)
      found = search(value_of(dialect_, token), depth + 1);
    if (found) return found;
  }
  return std::nullopt;
}

Confinement::Finding Confinement::server_object(const Cursor& statement, Phrases more) {
  const StatementHead head = head_of(statement.dialect(), statement.rest());
  if (!contains(std::array{"database", "role", "user", "tablespace"}, head.object) &&
      !contains(more, head.object))
    return std::nullopt;
  return upper(fmt::format("{} {}", head.verb.text, head.object));
}

Confinement::Finding Confinement::first_of(const Cursor& cursor, Phrases phrases) {
  for (const std::string_view phrase : phrases) {
    if (cursor.at(phrase)) return std::string(phrase);
  }
  return std::nullopt;
}

Confinement::Finding Confinement::later(Cursor cursor, Phrases phrases) {
  for (; !cursor.at_end() && !cursor.at(";"); cursor.skip()) {
    if (Finding found = first_of(cursor, phrases)) return found;
  }
  return std::nullopt;
}

}  // namespace varve
