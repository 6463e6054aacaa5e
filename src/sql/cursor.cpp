#include "sql/cursor.hpp"

#include <algorithm>

#include "sql/scanner.hpp"

namespace varve {
namespace {

std::string_view first_word(std::string_view phrase) { return phrase.substr(0, phrase.find(' ')); }

}  // namespace

Cursor::Cursor(Dialect dialect, std::string_view sql)
    : dialect_(dialect), unread_(sql), current_{.text = sql.substr(0, 0)}, taken_end_(sql.data()) {
  next();
}

Token Cursor::next() {
  const Token taken = current_;
  if (!taken.text.empty()) taken_end_ = taken.text.data() + taken.text.size();
  while (!unread_.empty()) {
    const Lexeme lexeme = scan(dialect_, unread_);
    current_ = {.kind = lexeme.kind, .text = unread_.substr(0, lexeme.size)};
    unread_.remove_prefix(lexeme.size);
    if (lexeme.role == Lexeme::Role::token) return taken;
  }
  current_ = {.text = unread_};
  return taken;
}

bool Cursor::at(std::string_view phrase) const { return Cursor(*this).accept(phrase); }

bool Cursor::at_any(std::initializer_list<std::string_view> phrases) const {
  return Cursor(*this).accept_any(phrases);
}

bool Cursor::reaches(std::initializer_list<std::string_view> phrases) const {
  Cursor ahead = *this;
  ahead.skip_to(phrases);
  return !ahead.at_end();
}

bool Cursor::accept(std::string_view phrase) {
  if (!current_.is(first_word(phrase))) return false;
  Cursor ahead = *this;
  while (!phrase.empty()) {
    const std::string_view word = first_word(phrase);
    if (!ahead.next().is(word)) return false;
    phrase.remove_prefix(std::min(phrase.size(), word.size() + 1));
  }
  *this = ahead;
  return true;
}

bool Cursor::accept_any(std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [this](std::string_view phrase) { return accept(phrase); });
}

std::string Cursor::name() {
  if (current_.kind == Token::Kind::symbol || current_.kind == Token::Kind::number) return {};
  return value_of(dialect_, next());
}

QualifiedName Cursor::qualified_name() {
  QualifiedName result{.name = name()};
  while (accept(".")) {
    result.qualifier = std::move(result.name);
    result.name = name();
  }
  return result;
}

std::optional<std::string_view> Cursor::parenthesized() {
  if (!accept("(")) return std::nullopt;
  const Token first = current_;
  for (std::size_t depth = 0; !at_end() && (depth > 0 || !current_.is(")")); next()) {
    if (current_.is("(")) ++depth;
    if (current_.is(")")) --depth;
  }
  const std::string_view inside = text_from(first);
  next();
  return inside;
}

void Cursor::skip() {
  if (!parenthesized()) next();
}

std::string_view Cursor::skip_to(std::initializer_list<std::string_view> phrases) {
  const Token first = current_;
  while (!at_end() && !at_any(phrases)) skip();
  return text_from(first);
}

// NOLINTBEGIN(bugprone-suspicious-stringview-data-usage): each pointer comes with its end.
std::string_view Cursor::text_from(const Token& first) const {
  return {first.text.data(), std::max(first.text.data(), taken_end_)};
}

std::string_view Cursor::rest() const { return {current_.text.data(), unread_.data() + unread_.size()}; }
// NOLINTEND(bugprone-suspicious-stringview-data-usage)

std::vector<std::string_view> split_list(Dialect dialect, std::string_view sql) {
  std::vector<std::string_view> items;
  for (Cursor cursor(dialect, sql); !cursor.at_end(); cursor.accept(",")) {
    items.push_back(cursor.skip_to({","}));
  }
  return items;
}

std::vector<std::string> names_in(Dialect dialect, std::string_view list) {
  std::vector<std::string> names;
  for (const std::string_view item : split_list(dialect, list)) names.push_back(Cursor(dialect, item).name());
  return names;
}

std::string_view unparenthesized(Dialect dialect, std::string_view sql) {
  // Engines wrap an expression once or twice; the bound keeps a thousand-deep one linear.
  for (int layer = 0; layer < 8; ++layer) {
    Cursor cursor(dialect, sql);
    if (cursor.at_any({"( SELECT", "( WITH"})) break;
    const auto inside = cursor.parenthesized();
    if (!inside || !cursor.at_end()) break;
    sql = *inside;
  }
  return sql;
}

}  // namespace varve
