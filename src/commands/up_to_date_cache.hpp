#pragma once

#include <string>

#include "project/history_store.hpp"
#include "project/project.hpp"
#include "project/source_cache.hpp"

namespace varve {

/// Remembers that `generate` had nothing to do, so that the next run on the same models and the same
/// history only has to hash their files.
class UpToDateCache {
 public:
  UpToDateCache(const Project& project, const HistoryStore& store);

  /// Whether nothing has changed since `remember`. If so, it also repeats the models' warnings.
  [[nodiscard]] bool is_current() const;
  void remember(const Models& models) const;

 private:
  /// A hash of all that `generate` reads beside the models.
  [[nodiscard]] std::string fingerprint() const;

  const Project& project_;
  const HistoryStore& store_;
  SourceCache entry_;
};

}  // namespace varve
