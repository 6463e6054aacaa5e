#include "history/line.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "base/json.hpp"
#include "base/json_writer.hpp"
#include "base/text.hpp"

namespace varve {
namespace {

bool is_word_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '-';
}

std::size_t word_length(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_word_letter) - text.begin());
}

/// Of the JSON string that `text` starts with, quotes included.
std::size_t quoted_length(std::string_view text) {
  std::size_t at = 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2U : 1U;
  return std::min(at + 1, text.size());
}

}  // namespace

void Line::words(std::string_view phrase) {
  if (!clause(phrase, true)) reject();
}

void Line::number(int& value) {
  std::string digits = std::to_string(value);
  text(digits);
  const std::optional<std::int64_t> read = parse_integer(digits);
  value = static_cast<int>(read.value_or(0));
  if (read != value) reject();
}

void Line::flag(std::string_view phrase, bool& value, bool when) {
  value = clause(phrase, value == when) == when;
}

void Line::option(std::string_view phrase, std::string& value) {
  if (clause(phrase, !value.empty())) text(value);
}

void Line::names(std::vector<std::string>& values) {
  list(values, [this](std::string& value) { text(value); });
}

bool LinePrinter::clause(std::string_view phrase, bool present) {
  if (!present) return false;
  const bool joined = line_.empty() || line_.ends_with('(') || line_.ends_with('.') || phrase == "," ||
                      phrase == ")" || phrase == ".";
  line_.append(joined ? "" : " ").append(phrase);
  return true;
}

void LinePrinter::text(std::string& value) {
  clause(!value.empty() && word_length(value) == value.size() ? value : json_quote(value), true);
}

bool LineReader::clause(std::string_view phrase, bool /*present*/) {
  if (rejected_ || !rest_.starts_with(phrase)) return false;
  if (is_word_letter(phrase.back()) && word_length(rest_.substr(phrase.size())) > 0) return false;
  advance(phrase.size());
  return true;
}

void LineReader::text(std::string& value) {
  const bool quoted = rest_.starts_with('"');
  const std::size_t length = quoted ? quoted_length(rest_) : word_length(rest_);
  value = rest_.substr(0, length);
  advance(length);
  if (length == 0) reject();
  try {
    if (quoted) value = JsonDocument(value, "").root().string();
  } catch (const Error&) {
    reject();
  }
}

void LineReader::advance(std::size_t count) { rest_ = trim(rest_.substr(count)); }

}  // namespace varve
