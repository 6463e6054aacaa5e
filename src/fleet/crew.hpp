#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "engine/session/connection.hpp"
#include "fleet/targets.hpp"

namespace varve {

/// One target's turn. The project is aimed at it, and is the worker's own.
struct Turn {
  const Project& project;
  TargetResult& result;
  bool may_wait;  ///< For a lock. If not, the failure to get one gives the target a later turn.
  std::unique_ptr<Connection>& spare;  ///< What the worker's last turn has left for the next, if anything.
};

struct Shift {
  std::string_view stage;  ///< As in `Observer::advance`.
  std::size_t canary = 0;
  bool stops_at_failure = false;
};

/// Takes a fleet's targets in turn, on several threads.
class Crew {
 public:
  Crew(const Context& context, const FleetTargets& targets, std::vector<TargetResult>& results,
       std::size_t jobs);

  /// Gives a turn to each target that is `not_started`. An `Error` fails its target. False if any has failed,
  /// or the observer has cancelled.
  bool work(const Shift& shift, const std::function<void(const Turn&)>& task);

  /// The same list for all targets that have these files. Any worker may call it.
  std::shared_ptr<const std::vector<MigratedFile>> shared(std::vector<MigratedFile> files);

 private:
  class Voice;
  class Queue;

  void serve(Queue& queue, const std::function<void(const Turn&)>& task);

  const Context& context_;
  const FleetTargets& targets_;
  std::vector<TargetResult>& results_;
  std::size_t jobs_;
  Observer silent_;
  Observer& observer_;
  std::mutex mutex_;  ///< For the observer, and all below.
  std::set<std::string> warned_;
  std::vector<std::shared_ptr<const std::vector<MigratedFile>>> lists_;
};

}  // namespace varve
