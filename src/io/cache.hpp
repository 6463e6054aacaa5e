#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace varve {

/// A folder of results that can be computed again. It is only ever a speed-up: an entry that is missing,
/// damaged or from another build of varve is a miss, and a failure to store one is ignored.
class Cache {
 public:
  /// The kind of entry, followed by whatever tells it from others of its kind.
  using Key = std::vector<std::string>;

  static constexpr std::size_t kCapacity = std::size_t{256} << 20U;
  static constexpr std::size_t kMostEntries = 256;

  /// An empty `folder` turns the cache off. `capacity` is in bytes.
  explicit Cache(std::string folder, std::size_t capacity = kCapacity);

  [[nodiscard]] std::optional<std::string> load(const Key& key) const;
  /// Then deletes the entries that were used longest ago, until both limits hold. A value of more than half
  /// the capacity is not stored.
  void store(const Key& key, std::string value) const;

 private:
  [[nodiscard]] std::string path_of(const Key& key) const;
  void evict(const std::string& newest) const;

  std::string folder_;
  std::size_t capacity_;
};

}  // namespace varve
