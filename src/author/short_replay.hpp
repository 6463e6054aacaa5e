#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "author/excerpt.hpp"
#include "author/rehearsal.hpp"

namespace varve {

/// A change that only adds is rehearsed on an excerpt of the history, if the cache tells that the rest has
/// run on this engine before, and which names it takes.
class ShortReplay {
 public:
  ShortReplay(const Project& project, Rehearsal& rehearsal, std::vector<Migration> history);

  /// Plays the files that these tables need. False if that is not known, or will not do.
  bool start(std::set<std::string> tables);

  /// Call it once `drafts` have run, on an excerpt or on all of the history.
  void conclude(std::span<const Migration> drafts);
  /// False if the files that were left out could have made a difference to the drafts.
  [[nodiscard]] bool holds() const { return holds_; }
  /// For the next run, if the drafts are going to be written.
  void remember() const;

 private:
  [[nodiscard]] Cache::Key key() const;

  const Project& project_;
  Rehearsal& rehearsal_;
  std::vector<Migration> history_;
  std::vector<FileReach> reaches_;  ///< Of the first files of the history: those that are known to run.
  std::vector<std::string> names_;  ///< That those files take, sorted.
  bool is_excerpt_ = false;
  bool holds_ = true;
  std::vector<std::string> excerpt_names_;
};

}  // namespace varve
