#include "base/encoding.hpp"

#include <simdjson.h>

#include <algorithm>
#include <cstddef>
#include <utility>

namespace varve {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr std::string_view kLittleEndianMark = "\xFF\xFE";
constexpr std::string_view kBigEndianMark = "\xFE\xFF";
constexpr char32_t kReplacement = 0xFFFD;

char32_t byte_at(std::string_view bytes, std::size_t index) {
  return static_cast<unsigned char>(bytes[index]);
}
bool is_high_surrogate(char32_t unit) { return (unit & 0xFC00U) == 0xD800U; }
bool is_low_surrogate(char32_t unit) { return (unit & 0xFC00U) == 0xDC00U; }

}  // namespace

bool is_utf8(std::string_view bytes) {
  // Most texts are a few ASCII characters, for which a loop is quicker than the call.
  const auto is_ascii = [](char c) { return static_cast<unsigned char>(c) < 0x80; };
  return std::ranges::all_of(bytes, is_ascii) || simdjson::validate_utf8(bytes.data(), bytes.size());
}

void append_utf8(std::string& text, char32_t code_point) {
  if (code_point < 0x80) {
    text += static_cast<char>(code_point);
    return;
  }
  unsigned following = 1;
  if (code_point >= 0x800) ++following;
  if (code_point >= 0x10000) ++following;
  text += static_cast<char>((0xFF80U >> following) | (code_point >> (6 * following)));
  while (following-- > 0) text += static_cast<char>(0x80U | ((code_point >> (6 * following)) & 0x3FU));
}

std::u16string to_utf16(std::string_view text) {
  std::u16string units;
  for (std::size_t at = 0; at < text.size();) {
    char32_t code_point = byte_at(text, at++);
    unsigned following = 0;
    for (const char32_t lead : {0xC0U, 0xE0U, 0xF0U}) following += code_point >= lead ? 1 : 0;
    if (following > 0) code_point &= 0x3FU >> following;
    for (; following > 0 && at < text.size(); --following) {
      code_point = (code_point << 6U) | (byte_at(text, at++) & 0x3FU);
    }
    if (code_point >= 0x10000) {
      units += static_cast<char16_t>(0xD800U + ((code_point - 0x10000U) >> 10U));
      code_point = 0xDC00U + (code_point & 0x3FFU);
    }
    units += static_cast<char16_t>(code_point);
  }
  return units;
}

void TextDecoder::feed(std::string_view bytes, std::string& text) {
  if (encoding_ != Encoding::unknown) {
    decode(bytes, text);
    return;
  }
  const std::size_t lacking = std::min(kUtf8Mark.size() - undecoded_.size(), bytes.size());
  undecoded_ += bytes.substr(0, lacking);
  if (undecoded_.size() < kUtf8Mark.size()) return;
  detect(text);
  decode(bytes.substr(lacking), text);
}

void TextDecoder::finish(std::string& text) {
  if (encoding_ == Encoding::unknown) detect(text);
  if (std::exchange(after_carriage_return_, false)) text += '\r';
  if (!std::exchange(undecoded_, {}).empty()) append_utf8(text, kReplacement);
}

void TextDecoder::detect(std::string& text) {
  const std::string head = std::exchange(undecoded_, {});
  std::size_t mark = head.starts_with(kUtf8Mark) ? kUtf8Mark.size() : 0;
  encoding_ = Encoding::utf8;
  if (head.starts_with(kLittleEndianMark) || head.starts_with(kBigEndianMark)) {
    encoding_ = head.starts_with(kBigEndianMark) ? Encoding::utf16_big : Encoding::utf16_little;
    mark = kBigEndianMark.size();
  }
  decode(std::string_view(head).substr(mark), text);
}

void TextDecoder::decode(std::string_view bytes, std::string& text) {
  if (encoding_ == Encoding::utf8) {
    fold_line_ends(bytes, text);
  } else {
    decode_utf16(bytes, text);
  }
}

void TextDecoder::decode_utf16(std::string_view bytes, std::string& text) {
  undecoded_ += bytes;
  const std::size_t high = encoding_ == Encoding::utf16_big ? 0 : 1;
  const auto unit_at = [&](std::size_t at) -> char32_t {
    return byte_at(undecoded_, at + high) << 8U | byte_at(undecoded_, at + 1 - high);
  };
  std::string utf8;
  std::size_t at = 0;
  for (; at + 2 <= undecoded_.size(); at += 2) {
    char32_t code_point = unit_at(at);
    if (is_high_surrogate(code_point) && at + 4 > undecoded_.size()) break;
    if (is_high_surrogate(code_point) && is_low_surrogate(unit_at(at + 2))) {
      at += 2;
      code_point = 0x10000U + ((code_point & 0x3FFU) << 10U) + (unit_at(at) & 0x3FFU);
    }
    append_utf8(utf8, code_point >= 0xD800 && code_point <= 0xDFFF ? kReplacement : code_point);
  }
  undecoded_.erase(0, at);
  fold_line_ends(utf8, text);
}

void TextDecoder::fold_line_ends(std::string_view utf8, std::string& text) {
  if (line_ends_ == LineEnds::as_written) {
    text += utf8;
    return;
  }
  while (!utf8.empty()) {
    if (after_carriage_return_ && utf8.front() != '\n') text += '\r';
    const std::size_t at = utf8.find('\r');
    after_carriage_return_ = at != std::string_view::npos;
    text += utf8.substr(0, at);
    utf8.remove_prefix(after_carriage_return_ ? at + 1 : utf8.size());
  }
}

std::string with_line_feeds(std::string text) {
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return text;
}

std::string decode_text(std::string bytes) {
  const bool plain = bytes.empty() || (byte_at(bytes, 0) < 0xEF && bytes.find('\r') == std::string::npos);
  if (plain) return bytes;
  std::string text;
  TextDecoder decoder;
  decoder.feed(bytes, text);
  decoder.finish(text);
  return text;
}

}  // namespace varve
