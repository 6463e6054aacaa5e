#pragma once

// What the migrations were last generated from. varve's own record says so, unless there is none yet or
// another tool has generated since. Then it is imported from Stacks' snapshot.

#include <cstdint>

#include "project/history_store.hpp"

namespace varve {

/// How sure varve can be that the migrations build the recorded schema.
enum class Trust : std::uint8_t {
  none,              ///< varve has never generated here.
  snapshot_lost,     ///< The state is in version 1, which needs the snapshot, and that is missing.
  snapshot_changed,  ///< Another tool has written the snapshot since varve did.
  files_changed,     ///< The files that it was recorded with are not as they were.
  full,
};

struct LastGenerated {
  enum class Source : std::uint8_t { none, snapshot, record };
  Source source = Source::none;
  Trust trust = Trust::none;
  RecordedSchema recorded;

  [[nodiscard]] bool exists() const { return source != Source::none; }
};

LastGenerated last_generated(const HistoryStore& store, const ModelPlan& models);
/// For a command that does not read the models. Throws where the trust would be `snapshot_lost`.
LastGenerated last_generated(const HistoryStore& store, Dialect dialect);

}  // namespace varve
