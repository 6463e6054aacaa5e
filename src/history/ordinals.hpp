#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "history/history.hpp"

namespace varve {

inline constexpr std::size_t kOrdinalWidth = 10;

/// The digits that a name starts with, if any.
std::string_view ordinal_of(std::string_view name);

/// Names new files so that they sort after every numbered application file, and before the packages'.
class Numbering {
 public:
  Numbering(std::span<const ApplicationFile> current, std::span<const ApplicationFile> archived);

  /// `ORDINAL-label.sql`, with the label made safe for a file name. Throws when no ordinal is left.
  std::string next(std::string_view label);

 private:
  std::string last_;
};

/// A name with the ordinal of `file`, which sorts just before it and after the file before it.
std::string name_before(std::span<const ApplicationFile> files, const ApplicationFile& file,
                        std::string_view label);

/// Where the order in which files run is not the one that their names suggest. Only an application file
/// that runs after a package's is an error: the rest has run that way already, and must stay.
std::vector<Diagnostic> order_flaws(const History& history);

}  // namespace varve
