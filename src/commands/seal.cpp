#include "commands/seal.hpp"

#include <fmt/core.h>

#include "base/values.hpp"
#include "project/file_template.hpp"
#include "project/history_problems.hpp"
#include "project/history_store.hpp"

namespace varve {

SealResult seal(const Context& context, const std::vector<std::string>& accept) {
  const Project project(context);
  HistoryStore store(project, HistoryStore::Access::write);
  Checksums listed = store.listed();
  const Checksums present = checksums_to_list(store.history(), project.dialect());

  SealResult result;
  for (const std::string& path : accept) {
    std::string name = path.substr(path.rfind('/') + 1);
    if (!listed.contains(name) && !present.contains(name)) name.insert(0, kArchiveFolder);
    const std::string* now = find_in(present, name);
    const auto entry = listed.find(name);
    if (entry == listed.end() && now == nullptr) {
      throw Error(
          {.code = "bad-option", .message = fmt::format("--accept {}: the history has no such file", path)});
    }
    if (entry == listed.end() || (now != nullptr && *now == entry->second)) continue;
    result.accepted.push_back(name);
    if (now != nullptr) {
      entry->second = *now;
    } else {
      listed.erase(entry);
    }
  }
  throw_if_any(history_problems(project, store.history(), listed));
  for (const auto& [name, checksum] : present) {
    if (!listed.contains(name)) result.listed.push_back(name);
  }
  store.commit({});
  return result;
}

}  // namespace varve
