#pragma once

#include <map>
#include <string>
#include <string_view>

#include "engine/session/executor.hpp"

namespace varve {

/// The temporary objects that the applied part of a file made. They end with their session, and the rest
/// of the file would then fail, or find a real table of the same name.
class TemporaryObjects {
 public:
  explicit TemporaryObjects(Executor& executor) : executor_(executor) {}

  /// Called with each statement that has taken effect already, in order.
  void recall(std::string_view sql);
  /// After the last `recall`: notes which of the objects, and of the tables in `more`, this session lacks.
  void find_lost(const std::vector<std::string>& more);
  /// Called with each statement before it runs, and throws if it needs a lost one.
  void require_for(std::string_view sql);

 private:
  Executor& executor_;
  std::map<std::string, bool> objects_;  ///< Whether it acts without being named, as a trigger does.
};

}  // namespace varve
