#include "source/typescript/file_rules.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.hpp"

namespace varve {
namespace {

// Punctuation sorts before digits, and those before letters. Bytes beyond ASCII keep their own order.
int primary_weight(char c) {
  if (is_capital(c)) c = static_cast<char>(c - 'A' + 'a');
  if (is_small_letter(c) || is_digit(c)) return 256 + c;
  constexpr std::string_view kPunctuation = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
  const std::size_t rank = kPunctuation.find(c);
  return rank != std::string_view::npos ? static_cast<int>(rank) : 512 + static_cast<unsigned char>(c);
}

/// Orders bare file names as Unicode collation does: letter case only breaks ties.
bool collates_before(std::string_view a, std::string_view b) {
  int tie_break = 0;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    if (a[i] == b[i]) continue;
    const int order = primary_weight(a[i]) - primary_weight(b[i]);
    if (order != 0) return order < 0;
    if (tie_break == 0) tie_break = is_capital(a[i]) ? 1 : -1;
  }
  return a.size() != b.size() ? a.size() < b.size() : tie_break < 0;
}

}  // namespace

bool is_model_file_name(std::string_view name) {
  return name.ends_with(".ts") && !name.ends_with(".d.ts") && !name.starts_with('.') &&
         !name.starts_with('_') && !name.starts_with("index");
}

std::vector<std::string> in_reading_order(const std::vector<std::vector<std::string>>& roots) {
  std::vector<std::pair<std::string_view, std::string_view>> named;
  std::set<std::string_view> taken;
  for (const std::vector<std::string>& root : roots) {
    for (const std::string& path : root) {
      const std::string_view name = file_name_of(path);
      if (!taken.contains(name)) named.emplace_back(name, path);
    }
    if (&root == &roots.back()) break;
    for (const auto& [name, path] : named) taken.insert(name);
  }
  std::ranges::sort(named, [](const auto& a, const auto& b) {
    return a.first != b.first ? collates_before(a.first, b.first) : a.second < b.second;
  });
  std::vector<std::string> paths;
  paths.reserve(named.size());
  for (const auto& [name, path] : named) paths.emplace_back(path);
  return paths;
}

}  // namespace varve
