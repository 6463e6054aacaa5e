#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "schema/hazard.hpp"

namespace varve {

using RunSql = std::function<void(std::string_view)>;

/// A hazard, with the safe way to do the same.
struct Caution {
  Hazard hazard;
  std::string hint;
};

/// Asks an engine, on a scratch database, whether statements would keep writers waiting on a full one.
class LockWatcher {
 public:
  LockWatcher() = default;
  LockWatcher(const LockWatcher&) = delete;
  LockWatcher& operator=(const LockWatcher&) = delete;
  virtual ~LockWatcher() = default;

  /// Has the statement run, once, by calling `run`. Only the tables `in_use` have rows and writers. Gives
  /// `locks` and `rewrites`, or nothing if the engine cannot be asked about this statement.
  virtual std::optional<std::vector<Caution>> watch(std::string_view sql, const RunSql& run,
                                                    const std::set<std::string>& in_use) = 0;
  /// As the session would have read it at first, whatever the file has set since. Nothing while it has locked
  /// some tables, and so can read no others.
  virtual std::optional<Schema> read_catalog() = 0;
};

inline constexpr const char* kUseATwin =
    "declare the change, and `varve generate --rolling` builds a new column beside the old one in batches";

}  // namespace varve
