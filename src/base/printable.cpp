#include "base/printable.hpp"

#include <fmt/core.h>

#include <bit>

#include "base/encoding.hpp"

namespace varve {
namespace {

struct Character {
  enum class Kind : unsigned char { plain, control, not_utf8, starts_command };
  std::string_view bytes;
  Kind kind = Kind::plain;
};

Character first_character(std::string_view text) {
  using enum Character::Kind;
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {text.substr(0, 1), lead < ' ' || lead == 0x7F ? control : plain};
  const std::string_view bytes = text.substr(0, static_cast<std::size_t>(std::countl_one(lead)));
  if (!is_utf8(bytes)) return {text.substr(0, 1), not_utf8};
  return {bytes, bytes < "\u00A0" || bytes == "\u2028" || bytes == "\u2029" ? control : plain};
}

/// Visits each character with its kind. A workflow command of GitHub Actions starts with `::` at the start of
/// a line, after any kind of space, or with `##[` anywhere.
template <class Visit>
void for_each_character(std::string_view text, Visit visit) {
  bool line_has_begun = false;
  while (!text.empty()) {
    Character next = first_character(text);
    if ((!line_has_begun && text.starts_with("::")) || text.starts_with("##[")) {
      next.kind = Character::Kind::starts_command;
    }
    const auto lead = static_cast<unsigned char>(text.front());
    line_has_begun = lead != '\n' && lead != '\r' && (line_has_begun || (lead > ' ' && lead < 0x7F));
    visit(next);
    text.remove_prefix(next.bytes.size());
  }
}

bool is_shown_as_it_is(const Character& character) {
  return character.kind == Character::Kind::plain || character.bytes == "\n" || character.bytes == "\t";
}

bool has(std::string_view text, Character::Kind kind) {
  bool found = false;
  for_each_character(text, [&](const Character& next) { found = found || next.kind == kind; });
  return found;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  for_each_character(text, [&](const Character& next) {
    if (is_shown_as_it_is(next)) {
      shown += next.bytes;
      return;
    }
    for (const char byte : next.bytes) shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
  });
  return shown;
}

// In JSON, a character that needs escaping can only be inside a string, where `\u` escapes are valid.
std::string printable_json(std::string_view json) {
  std::string shown;
  for_each_character(json, [&](const Character& next) {
    if (is_shown_as_it_is(next)) {
      shown += next.bytes;
    } else if (next.kind == Character::Kind::not_utf8) {
      shown += "\uFFFD";
    } else {
      shown += fmt::format("\\u{:04x}", static_cast<unsigned>(to_utf16(next.bytes).front()));
    }
  });
  return shown;
}

bool has_workflow_command(std::string_view text) { return has(text, Character::Kind::starts_command); }
bool has_control_character(std::string_view text) { return has(text, Character::Kind::control); }

}  // namespace varve
