#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/cache.hpp"
#include "project/project.hpp"
#include "source/typescript/source_text.hpp"

namespace varve {

/// An entry of the cache that holds while some model files, and all that they import, stay the same.
class SourceCache {
 public:
  SourceCache(const Project& project, Cache::Key key, std::vector<std::string> model_files);

  /// It reads and hashes each of those files.
  [[nodiscard]] std::optional<std::string> load() const;
  /// `sources` has the model files, and each import that was looked for, whether it exists or not.
  void store(Digests sources, std::string_view value) const;

 private:
  const Project& project_;
  Cache::Key key_;
  std::vector<std::string> model_files_;
};

}  // namespace varve
