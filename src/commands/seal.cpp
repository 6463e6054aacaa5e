#include "commands/seal.hpp"

#include <fmt/core.h>

#include "apply/ledger.hpp"
#include "apply/territory.hpp"
#include "base/values.hpp"
#include "engine/connect.hpp"
#include "project/file_template.hpp"
#include "project/history_problems.hpp"
#include "project/history_store.hpp"

namespace varve {
namespace {

/// Once varve.sum lists the new text, only a database that ran the old one knows of the edit.
std::string applied_checksum(const Project& project, const History& history, const std::string& name) {
  const std::unique_ptr<Connection> db = connect_if_exists(project.target());
  if (!db) return "";
  settle_home_schema(*db, history);
  const std::vector<LedgerRow> rows = Ledger(*db).rows();
  const LedgerRow* row = find_named(rows, name);
  return row != nullptr ? row->checksum : "";
}

}  // namespace

SealResult seal(const Context& context, const std::vector<std::string>& accept) {
  const Project project(context);
  HistoryStore store(project, HistoryStore::Access::write);
  Checksums listed = store.listed();
  const Checksums present = checksums_to_list(store.history(), project.dialect());

  SealResult result;
  Edits edits;
  for (const std::string& path : accept) {
    std::string name = path.substr(path.rfind('/') + 1);
    if (!listed.contains(name) && !present.contains(name)) name.insert(0, kArchiveFolder);
    const std::string* now = find_in(present, name);
    const auto entry = listed.find(name);
    if (entry == listed.end() && now == nullptr) {
      throw Error(
          {.code = "bad-option", .message = fmt::format("--accept {}: the history has no such file", path)});
    }
    const std::string bare = name.substr(name.rfind('/') + 1);
    std::string earlier = entry == listed.end() ? std::string(kUnsealed) : entry->second;
    if (now != nullptr && *now == earlier) earlier = applied_checksum(project, store.history(), bare);
    if (earlier.empty() || (now != nullptr && *now == earlier)) continue;
    edits.emplace(bare, earlier);
    if (entry == listed.end()) continue;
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
  store.commit({.edits = std::move(edits)});
  return result;
}

}  // namespace varve
