#pragma once

// What Stacks itself does differently on each engine. What the engines can do is in `Capabilities`.

#include <array>
#include <string_view>

#include "schema/dialect.hpp"
#include "schema/schema.hpp"

namespace varve::stacks {

struct ByEngine {
  std::string_view name;  ///< Of the dialect.

  // How it spells its own tables.
  TypeKind big_key = TypeKind::bigint;
  std::string_view timestamp = "TIMESTAMP";
  std::string_view uuid;
  std::string_view utc_now;
  std::string_view true_value = "1";
  std::string_view false_value = "0";
  std::string_view table_options;
  bool converts_timestamps = false;  ///< A TIMESTAMP column of its tables is changed to the type above.

  // What its histories rely on.
  bool uses_uuid_early = false;  ///< A file may name a `uuid` column that is only added after the history.
  /// A new constraint replaces one of the same name, and a column loses its default when its type changes.
  bool rewrites_alterations = false;

  // How its runners exclude each other on a server. `{}` stands for a key, and a query gives 1 for success.
  std::array<std::string_view, 2> lock_keys;  ///< That of `buddy`, and then that of its query builder.
  std::string_view try_lock;
  std::string_view try_lock_in_transaction;
  std::string_view unlock;
};

const ByEngine& by_engine(Dialect dialect);

}  // namespace varve::stacks
