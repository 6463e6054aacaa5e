#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "base/values.hpp"
#include "diagram/diagram.hpp"

namespace varve {
namespace {

/// Text in quotes, with a character code for whatever Mermaid could take as markup.
std::string quoted(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    const bool plain = is_word_character(c) || c == ' ' || static_cast<unsigned char>(c) >= 0x80;
    out += plain ? std::string(1, c) : fmt::format("#{};", static_cast<int>(c));
  }
  return out + '"';
}

/// A column's name cannot be quoted, so it is reduced to a word.
std::string as_word(std::string name) {
  std::ranges::replace_if(name, [](char c) { return !is_word_character(c); }, '_');
  const bool is_key_mark = contains(std::initializer_list<std::string_view>{"pk", "fk", "uk"}, lower(name));
  return is_key_mark || is_digit(name.front()) ? "_" + name : name;
}

/// Nor can a type.
std::string as_type(const std::string& type) {
  std::string word = replace_all(replace_all(type, ",", "-"), "\"", "");
  std::ranges::replace_if(
      word, [](char c) { return !is_word_character(c) && !contains(std::string_view("()[]-"), c); }, '_');
  return word.empty() || !(is_capital(word.front()) || is_small_letter(word.front())) ? "any" + word : word;
}

std::string attribute_line(const ColumnOutline& column) {
  std::vector<std::string_view> keys;
  if (column.is_key) keys.emplace_back("PK");
  if (!column.parent.empty()) keys.emplace_back("FK");
  if (column.is_unique && !column.is_key) keys.emplace_back("UK");
  const std::string word = as_word(column.name);
  std::string line = fmt::format("    {} {}", as_type(column.type), word);
  if (!keys.empty()) line += " " + join(keys, ", ");
  if (word != column.name) line += " " + quoted(column.name);
  return line + "\n";
}

}  // namespace

std::string to_mermaid(const std::vector<TableOutline>& tables) {
  std::string entities;
  std::string relations;
  for (const TableOutline& table : tables) {
    entities += fmt::format("  {} {{\n{}  }}\n", quoted(table.name), join(table.columns, "", attribute_line));
    for (const std::string& source : table.sources)
      relations +=
          fmt::format("  {} }}o..o{{ {} : {}\n", quoted(source), quoted(table.name), quoted(table.kind));
    for (const ColumnOutline& column : table.columns) {
      if (column.parent.empty()) continue;
      const bool at_most_one =
          column.is_unique ||
          (column.is_key && std::ranges::count(table.columns, true, &ColumnOutline::is_key) == 1);
      relations +=
          fmt::format("  {} {}--{} {} : {}\n", quoted(column.parent), column.is_nullable ? "|o" : "||",
                      at_most_one ? "o|" : "o{", quoted(table.name), quoted(column.name));
    }
  }
  return "erDiagram\n" + entities + relations;
}

}  // namespace varve
