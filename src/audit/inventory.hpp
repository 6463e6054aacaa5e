#pragma once

// Everything that a history makes, with the file that made it and those that renamed or removed it.
// It is read from headers and statements alone. Files are known by their position.

#include <compare>
#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "history/history.hpp"
#include "schema/schema.hpp"
#include "sql/effects.hpp"

namespace varve {

/// What something is called, folded as the engine compares names. A constraint counts as an index here,
/// since a statement does not always tell which of the two it means.
struct Address {
  Effect::Kind kind = Effect::Kind::table;
  std::string table;  ///< Empty for a table, type or view.
  std::string name;
  auto operator<=>(const Address&) const = default;
};

std::set<Address> addresses_in(Dialect dialect, const Schema& schema);

struct Artifact {
  struct Naming {
    std::size_t file = 0;
    Address address;
    bool own = true;  ///< False when only its table was renamed.
  };

  Effect::Kind kind = Effect::Kind::table;
  std::vector<Naming> names;  ///< Oldest first; the first is from the file that made it.
  std::optional<std::size_t> removed_by;
  bool removed_by_name = false;  ///< Rather than along with its table.
  bool with_table = false;       ///< A column that its table was created with.
  bool doubtful = false;         ///< A statement may have removed it without saying so.
};

struct Inventory {
  std::vector<Artifact> artifacts;
  std::set<std::size_t> generated;  ///< The files whose headers list their changes.
  std::set<std::size_t> opaque;     ///< Those that run code which may do anything.
};

Inventory take_inventory(Dialect dialect, std::span<const Migration> files);

}  // namespace varve
