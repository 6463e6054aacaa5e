#include "source/typescript/literals.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <limits>

#include "base/encoding.hpp"
#include "base/text.hpp"

namespace varve::models {
namespace {

constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();

std::optional<std::uint64_t> parse_digits(std::string_view digits, int base) {
  std::uint64_t value = 0;
  const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (result.ec != std::errc{} || result.ptr != digits.data() + digits.size()) return std::nullopt;
  return value;
}

/// Takes the digits of `\xHH`, `\uHHHH` or `\u{H...}` from the front of `rest`.
std::optional<char32_t> take_hex(std::string_view& rest, std::size_t count) {
  const bool braced = count == 4 && rest.starts_with('{');
  const std::size_t end = braced ? rest.find('}') : count;
  if (end > rest.size()) return std::nullopt;
  const auto value = parse_digits(braced ? rest.substr(1, end - 1) : rest.substr(0, end), 16);
  rest.remove_prefix(braced ? end + 1 : end);
  if (!value || *value > 0x10FFFF) return std::nullopt;
  return static_cast<char32_t>(*value);
}

std::optional<char32_t> take_code_point(std::string_view& rest, std::size_t count) {
  const std::optional<char32_t> high = take_hex(rest, count);
  if (!high || *high < 0xD800 || *high > 0xDFFF) return high;
  if (*high > 0xDBFF || !rest.starts_with("\\u")) return std::nullopt;
  rest.remove_prefix(2);
  const char32_t low = take_hex(rest, 4).value_or(0);
  if (low < 0xDC00 || low > 0xDFFF) return std::nullopt;
  return 0x10000 + ((*high - 0xD800) << 10) + (low - 0xDC00);
}

/// Takes what follows a backslash from the front of `rest`. False when it is malformed.
bool take_escape(std::string_view& rest, std::string& text) {
  constexpr std::string_view kLetters = "nrtbfv0";
  constexpr std::string_view kMeanings("\n\r\t\b\f\v\0", kLetters.size());
  if (rest.empty()) return false;
  const char letter = rest.front();
  rest.remove_prefix(1);
  if (letter == 'x' || letter == 'u') {
    const std::optional<char32_t> code_point = take_code_point(rest, letter == 'x' ? 2 : 4);
    if (code_point) append_utf8(text, *code_point);
    return code_point.has_value();
  }
  const std::size_t known = kLetters.find(letter);
  if (letter != '\n') text += known != std::string_view::npos ? kMeanings[known] : letter;
  return letter < '1' || letter > '9';  // Modules have no octal escapes.
}

int base_of(std::string_view text) {
  const std::string prefix = lower(text.substr(0, 2));
  if (prefix == "0x") return 16;
  if (prefix == "0o") return 8;
  return prefix == "0b" ? 2 : 10;
}

}  // namespace

std::optional<std::string> unescape(std::string_view body) {
  if (!is_utf8(body)) return std::nullopt;
  std::string text;
  for (std::size_t slash = body.find('\\'); slash != std::string_view::npos; slash = body.find('\\')) {
    text += body.substr(0, slash);
    body.remove_prefix(slash + 1);
    if (!take_escape(body, text)) return std::nullopt;
  }
  return text.append(body);
}

double parse_number(std::string_view text) {
  text = trim(text);
  if (text.empty()) return 0;
  if (const int base = base_of(text); base != 10) {
    const auto value = parse_digits(text.substr(2), base);
    return value ? static_cast<double>(*value) : kNotANumber;
  }
  if (text.starts_with('+')) text.remove_prefix(1);
  if (text.find_first_not_of("0123456789.eE+-") != std::string_view::npos) return kNotANumber;
  double value = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
  return result.ec == std::errc{} && result.ptr == text.data() + text.size() ? value : kNotANumber;
}

std::optional<std::string> iso_date(std::string_view text) {
  constexpr std::string_view kZero = "0000-00-00T00:00:00.000Z";
  const bool is_date = text.size() == 10;
  if (!is_date && !text.ends_with('Z')) return std::nullopt;
  if (!is_date) text.remove_suffix(1);
  if (!is_date && text.size() != 16 && text.size() != 19 && text.size() != 23) return std::nullopt;
  const std::string full = std::string(text).append(kZero.substr(text.size()));
  const bool shaped = std::ranges::equal(
      full, kZero, [](char c, char zero) { return zero == '0' ? c >= '0' && c <= '9' : c == zero; });
  const auto within = [&full](std::size_t at, std::string_view least, std::string_view most) {
    return full.substr(at, 2) >= least && full.substr(at, 2) <= most;
  };
  const bool in_range = within(5, "01", "12") && within(8, "01", "31") && within(11, "00", "23") &&
                        within(14, "00", "59") && within(17, "00", "59");
  return shaped && in_range ? std::optional(full) : std::nullopt;
}

}  // namespace varve::models
