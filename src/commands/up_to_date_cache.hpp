#pragma once

#include <string>
#include <vector>

#include "project/history_store.hpp"
#include "project/project.hpp"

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
  [[nodiscard]] Cache::Key key() const;
  /// A hash of all that `generate` reads: these sources of the models, and the history with its records.
  [[nodiscard]] std::string fingerprint(const Digests& sources) const;

  const Project& project_;
  const HistoryStore& store_;
  std::vector<std::string> model_files_;
};

}  // namespace varve
