#include "audit/orphans.hpp"

#include <algorithm>
#include <map>

#include "base/values.hpp"

namespace varve {
namespace {

std::vector<std::string> matches_for(const LedgerRow& row, std::span<const Migration> files) {
  std::vector<std::string> same_text;
  std::vector<std::string> same_label;
  for (const Migration& file : files) {
    if (!row.checksum.empty() && file.checksum != row.checksum) continue;
    if (!row.checksum.empty()) same_text.push_back(file.name);
    if (label_of(file.name) == label_of(row.name)) same_label.push_back(file.name);
  }
  return same_label.empty() ? same_text : same_label;
}

}  // namespace

std::vector<Orphan> find_orphans(const History& history, std::span<const LedgerRow> ledger,
                                 std::span<const Migration> unrecorded,
                                 std::span<const Migration> candidates) {
  std::vector<Orphan> orphans;
  std::map<std::string, int> rows_matching;
  for (const LedgerRow& row : ledger) {
    if (history.find(row.name) != nullptr || history.was_replaced(row.name)) continue;
    const std::vector<std::string> matches = matches_for(row, row.checksum.empty() ? candidates : unrecorded);
    for (const std::string& match : matches) ++rows_matching[match];
    orphans.push_back({.migration = row.name,
                       .renamed_to = matches.size() == 1 ? matches.front() : "",
                       .ambiguous = matches.size() > 1});
  }
  for (Orphan& orphan : orphans) {
    if (orphan.renamed_to.empty() || rows_matching[orphan.renamed_to] == 1) continue;
    orphan.renamed_to.clear();
    orphan.ambiguous = true;
  }
  return orphans;
}

}  // namespace varve
