#include "history/conflict.hpp"

#include <cstdint>

#include "base/text.hpp"

namespace varve {

bool has_conflict(std::string_view text) {
  constexpr std::string_view kStart = "<<<<<<<";
  for (std::size_t at = text.find(kStart); at != std::string_view::npos; at = text.find(kStart, at + 1)) {
    if (at == 0 || text[at - 1] == '\n') return true;
  }
  return false;
}

std::vector<std::string> sides_of(std::string_view text) {
  if (!has_conflict(text)) return {std::string(text)};
  enum class Side : std::uint8_t { both, ours, base, theirs };
  Side side = Side::both;
  std::string ours;
  std::string theirs;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with("<<<<<<<")) {
      side = Side::ours;
    } else if (line.starts_with("|||||||")) {
      side = Side::base;
    } else if (line.starts_with("=======")) {
      side = Side::theirs;
    } else if (line.starts_with(">>>>>>>")) {
      side = Side::both;
    } else {
      if (side == Side::both || side == Side::ours) ours.append(line) += '\n';
      if (side == Side::both || side == Side::theirs) theirs.append(line) += '\n';
    }
  }
  return {ours, theirs};
}

}  // namespace varve
