#include "base/json_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <functional>
#include <utility>

namespace varve {
namespace {

void append_quoted(std::string& json, std::string_view text) {
  constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
  constexpr std::string_view kLetters = "\"\\bfnrt";
  const auto is_plain = [](char c) { return static_cast<unsigned char>(c) >= 0x20 && c != '"' && c != '\\'; };
  json += '"';
  for (;;) {
    const auto plain = static_cast<std::size_t>(std::ranges::find_if_not(text, is_plain) - text.begin());
    json += text.substr(0, plain);
    if (plain == text.size()) break;
    const std::size_t at = kEscaped.find(text[plain]);
    json += at != std::string_view::npos ? std::string{'\\', kLetters[at]}
                                         : fmt::format("\\u{:04x}", static_cast<int>(text[plain]));
    text.remove_prefix(plain + 1);
  }
  json += '"';
}

}  // namespace

std::string json_quote(std::string_view text) {
  std::string json;
  append_quoted(json, text);
  return json;
}

std::string javascript_number(double value) {
  if (std::isnan(value)) return "NaN";
  if (value == 0) return "0";
  if (value < 0) return "-" + javascript_number(-value);
  if (std::isinf(value)) return "Infinity";

  std::array<char, 32> buffer{};
  const std::string shortest(
      buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::scientific).ptr);
  const std::string mantissa = shortest.substr(0, shortest.find('e'));
  const int exponent = std::stoi(shortest.substr(mantissa.size() + 1));
  if (exponent < -6 || exponent > 20) return fmt::format("{}e{:+}", mantissa, exponent);

  std::string digits = mantissa;
  std::erase(digits, '.');
  if (exponent < 0) return "0." + std::string(static_cast<std::size_t>(-exponent - 1), '0') + digits;
  const auto whole = static_cast<std::size_t>(exponent) + 1;
  return digits.size() <= whole ? digits.append(whole - digits.size(), '0') : digits.insert(whole, ".");
}

JsonWriter& JsonWriter::open(char opening, char closing) {
  begin_value();
  if (layout_ == Layout::canonical && opening == '{') keys_.push_back(text_.size());
  text_ += opening;
  closers_ += closing;
  first_ = true;
  return *this;
}

JsonWriter& JsonWriter::end() {
  const char closing = closers_.back();
  closers_.pop_back();
  if (layout_ == Layout::canonical && closing == '}') sort_members();
  if (!std::exchange(first_, false)) break_line();
  text_ += closing;
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  begin_value();
  if (layout_ == Layout::canonical) keys_.push_back(text_.size());
  append_quoted(text_, name);
  text_ += ':';
  if (layout_ == Layout::indented) text_ += ' ';
  after_key_ = true;
  return *this;
}

JsonWriter& JsonWriter::string(std::string_view value) {
  begin_value();
  append_quoted(text_, value);
  return *this;
}

JsonWriter& JsonWriter::strings(const std::vector<std::string>& values) {
  begin_array();
  for (const std::string& value : values) string(value);
  return end();
}

JsonWriter& JsonWriter::raw(std::string_view json) {
  begin_value();
  text_ += json;
  return *this;
}

std::string JsonWriter::take() { return std::exchange(text_, {}); }

void JsonWriter::begin_value() {
  if (std::exchange(after_key_, false) || closers_.empty()) return;
  if (!std::exchange(first_, false)) text_ += ',';
  break_line();
}

void JsonWriter::break_line() {
  if (layout_ != Layout::indented) return;
  text_ += '\n';
  text_.append(2 * closers_.size(), ' ');
}

// Sorting the members' text sorts them by key, because a key's closing quote sorts before any letter.
void JsonWriter::sort_members() {
  std::vector<std::string_view> members;
  members.reserve(keys_.size());
  for (std::size_t end = text_.size(); text_[keys_.back()] != '{'; keys_.pop_back()) {
    members.push_back(std::string_view(text_).substr(keys_.back(), end - keys_.back()));
    end = keys_.back() - 1;
  }
  const std::size_t start = keys_.back() + 1;
  keys_.pop_back();
  if (std::ranges::is_sorted(members, std::greater())) return;
  std::ranges::sort(members);
  std::string sorted;
  sorted.reserve(text_.size() - start + 1);
  for (const std::string_view member : members) sorted.append(member).push_back(',');
  sorted.copy(&text_[start], sorted.size() - 1);
}

}  // namespace varve
