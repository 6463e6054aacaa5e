#pragma once

#include <set>
#include <string>

#include "schema/object.hpp"

namespace varve {

/// Tells one part of a schema from the others, whatever its definition: a table as a whole, one of its
/// members, an object, or a property of one of these.
struct PartKey {
  std::string table;  ///< That it belongs to, if any.
  ObjectKind kind = ObjectKind::table;
  std::string property;  ///< Such as `comment on`. The other fields are then of its subject.
  std::string name;      ///< A key or an unnamed constraint goes by what it says.
  auto operator<=>(const PartKey&) const = default;
};

using PartKeys = std::set<PartKey>;

}  // namespace varve
