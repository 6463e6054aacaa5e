#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace varve {

/// Only ever a speed-up: an entry that is missing, damaged or from another build of varve is a miss,
/// and a failure to store one is ignored. A slot holds one entry, so the cache does not grow with use.
class Cache {
 public:
  /// An empty `folder` turns the cache off.
  explicit Cache(std::string folder);

  /// The value in `slot`, if it was stored under this `key`.
  [[nodiscard]] std::optional<std::string> load(std::string_view slot, std::string_view key) const;
  void store(std::string_view slot, std::string_view key, std::string_view value) const;

 private:
  std::string folder_;
};

}  // namespace varve
