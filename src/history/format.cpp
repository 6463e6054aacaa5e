#include "history/format.hpp"

#include <fmt/core.h>

#include "base/diagnostic.hpp"

namespace varve {

void require_format(std::int64_t found, std::int64_t known, std::string_view file) {
  if (found >= 1 && found <= known) return;
  const Location location{.file = std::string(file)};
  if (found > known) {
    throw Error(
        {.code = "newer-format",
         .message = fmt::format("a newer varve wrote this in format version {}, and this one reads up to {}",
                                found, known),
         .hint = "upgrade varve",
         .location = location});
  }
  throw Error({.code = "bad-format",
               .message = "the format version is missing or unreadable",
               .hint = "restore the file from version control",
               .location = location});
}

}  // namespace varve
