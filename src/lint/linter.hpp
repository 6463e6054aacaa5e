#pragma once

#include <vector>

#include "lint/file_watch.hpp"

namespace varve {

/// Plays files on a rehearsal, and tells what they would do to the database as it stood before the first.
class Linter {
 public:
  Linter(Rehearsal& rehearsal, Observer& observer);

  /// Those that the file does not allow.
  std::vector<PlacedCaution> lint(const Migration& file);
  /// For a file in between, whose tables may well be in use.
  void pass(const Migration& file);

 private:
  void take_into_use(const Schema& old);

  Rehearsal& rehearsal_;
  Observer& observer_;
  Schema schema_;
  InUse in_use_;
};

}  // namespace varve
