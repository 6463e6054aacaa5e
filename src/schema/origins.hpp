#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "varve/diagnostic.hpp"

namespace varve {

/// Where a table is declared. This lives beside the schema, so moving a line is never a schema change.
struct Origin {
  std::string file;
  std::uint32_t line = 0;
  /// A column, index or check, by its declared name. The first of a name counts.
  struct Member {
    std::string name;
    std::uint32_t line = 0;
  };
  std::vector<Member> members;
};
using Origins = std::map<std::string, Origin, std::less<>>;

/// The declaration of `member`, else of its table, else nothing.
std::optional<Location> declared_at(const Origins& origins, std::string_view table,
                                    const std::string& member = {});

}  // namespace varve
