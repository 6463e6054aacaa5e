#pragma once

// Which files of a history it takes to build some of its tables. Names are in lower case.

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "history/history.hpp"
#include "schema/change.hpp"
#include "schema/dialect.hpp"

namespace varve {

/// What a file bears on.
struct FileReach {
  enum class Kind : std::uint8_t {
    adds,     ///< It only gives its tables more, or creates them. No other table is any different for it.
    alters,   ///< It may also change tables and types that depend on its own.
    unknown,  ///< A person wrote it, or it makes other objects than tables. It may do anything.
  };
  Kind kind = Kind::unknown;
  std::vector<std::string> tables;  ///< Those that it changes.
  std::vector<std::string> others;  ///< Those that it only names.
};

/// Whether the changes create tables or give them more, and no other.
bool only_extends(const Changes& changes);

/// Appends what these files, which come next, bear on.
void add_reaches(Dialect dialect, std::span<const Migration> files, std::vector<FileReach>& reaches);

/// The positions of the files after which `tables` are just as after all of them, in order.
std::vector<std::size_t> excerpt_for(const std::set<std::string>& tables, std::span<const FileReach> files);

}  // namespace varve
