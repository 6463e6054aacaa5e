#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "history/history.hpp"

namespace varve {

inline constexpr std::size_t kOrdinalWidth = 10;

/// The digits that a name starts with, if any.
std::string_view ordinal_of(std::string_view name);

/// Names new files so that they sort after every numbered application file, and before the band.
class Numbering {
 public:
  Numbering(std::span<const ApplicationFile> current, std::span<const ApplicationFile> archived);

  /// `ORDINAL-label.sql`, with the label made safe for a file name. Throws when no ordinal is left.
  std::string next(std::string_view label);

 private:
  std::string last_;
};

}  // namespace varve
