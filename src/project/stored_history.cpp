#include "project/stored_history.hpp"

#include <utility>

#include "project/history_store.hpp"

namespace varve {

History read_history(const Project& project) {
  InspectedHistory inspected = inspect_history(project);
  throw_if_any(std::move(inspected.problems));
  return std::move(inspected.history);
}

InspectedHistory inspect_history(const Project& project) {
  const HistoryStore store(project, HistoryStore::Access::read);
  return {store.history(), store.problems()};
}

}  // namespace varve
