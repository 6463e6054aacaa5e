#include "project/stored_history.hpp"

#include <utility>

#include "project/history_store.hpp"
#include "project/packages.hpp"

namespace varve {
namespace {

InspectedHistory read_store(const Project& project) {
  const HistoryStore store(project, HistoryStore::Access::read);
  InspectedHistory inspected{store.history(), store.problems()};
  if (!inspected.problems.empty()) return inspected;
  const Checksums& listed = store.listed();
  History& history = inspected.history;
  for (Migration& file : history.application) file.listed = listed.contains(file.name);
  for (Migration& file : history.packages) file.listed = listed.contains(file.name);
  for (Migration& file : history.archived)
    file.listed = listed.contains(std::string(kArchiveFolder) + file.name);
  return inspected;
}

}  // namespace

History read_history(const Project& project) {
  InspectedHistory inspected = read_store(project);
  throw_if_any(std::move(inspected.problems));
  return std::move(inspected.history);
}

InspectedHistory inspect_history(const Project& project) {
  warn_of_package_files(project);
  return read_store(project);
}

}  // namespace varve
