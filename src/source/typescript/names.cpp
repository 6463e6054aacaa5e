#include "source/typescript/names.hpp"

#include "base/text.hpp"

namespace varve::models {

std::string snake(std::string_view name) {
  std::string text;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (i > 0 && is_capital(name[i])) {
      const char before = name[i - 1];
      const bool ends_acronym = is_capital(before) && i + 1 < name.size() && is_small_letter(name[i + 1]);
      if (is_small_letter(before) || is_digit(before) || ends_acronym) text += '_';
    }
    text += name[i];
  }
  return lower(text);
}

std::string pascal(std::string_view name) {
  std::string text;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool starts_word = name[i] == '_' && i + 1 < name.size() && is_small_letter(name[i + 1]);
    if (starts_word) ++i;
    text += starts_word || i == 0 ? upper(name.substr(i, 1)) : std::string(1, name[i]);
  }
  return text;
}

std::string default_table(std::string_view model) {
  std::string text;
  for (const char c : model) {
    if (is_capital(c)) text += '_';
    text += c;
  }
  text = lower(std::string_view(text).substr(text.starts_with('_') ? 1 : 0));
  const bool after_vowel =
      text.ends_with("ay") || text.ends_with("ey") || text.ends_with("oy") || text.ends_with("uy");
  if (text.ends_with('y') && !after_vowel) return text.substr(0, text.size() - 1) + "ies";
  const bool hisses =
      text.ends_with('s') || text.ends_with('x') || text.ends_with("ch") || text.ends_with("sh");
  return text + (hisses ? "es" : "s");
}

std::string singular(std::string_view table) {
  if (table.ends_with('s')) table.remove_suffix(1);
  return std::string(table);
}

}  // namespace varve::models
