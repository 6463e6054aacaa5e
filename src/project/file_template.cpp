#include "project/file_template.hpp"

#include <fmt/core.h>

#include "base/hash.hpp"
#include "sql/markers.hpp"

namespace varve {

std::string file_template(std::string_view label, Dialect dialect) {
  return fmt::format("-- {}\n-- Write {} {}\n", label, name_of(dialect), kPlaceholderEnd);
}

Checksums checksums_to_list(const History& history, Dialect dialect) {
  Checksums checksums = checksums_of(history);
  std::erase_if(checksums, [dialect](const auto& entry) {
    return entry.second == sha256(file_template(label_of(entry.first), dialect));
  });
  return checksums;
}

}  // namespace varve
