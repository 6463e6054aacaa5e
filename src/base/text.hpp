#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace varve {

constexpr bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_small_letter(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_word_character(char c) {
  return is_small_letter(c) || is_capital(c) || is_digit(c) || c == '_';
}

/// Two lower-case digits for each byte.
std::string to_hex(std::string_view bytes);

// Letter case is ASCII's: the result never depends on a locale.
std::string lower(std::string_view text);
std::string upper(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);

/// Whether a person has answered `y` or `yes`.
bool is_yes(std::string_view answer);

std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// The whole of `text` as a decimal integer.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// The number of code points in UTF-8 text.
std::size_t character_count(std::string_view text);

/// "1 file", "2 files".
std::string counted(std::size_t count, std::string_view noun);

/// The candidate that `word` is most likely a misspelling of, if any is near enough.
std::optional<std::string> closest(std::string_view word, const std::vector<std::string>& candidates);

template <class Range, class Format>
std::string join(const Range& items, std::string_view separator, Format format) {
  std::string text;
  std::string_view before;
  for (const auto& item : items) {
    text += before;
    text += format(item);
    before = separator;
  }
  return text;
}

template <class Range>
std::string join(const Range& items, std::string_view separator) {
  return join(items, separator, [](std::string_view item) { return item; });
}

}  // namespace varve
