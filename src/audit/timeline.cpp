#include "audit/timeline.hpp"

#include <algorithm>
#include <set>

#include "apply/agenda.hpp"

namespace varve {

Timeline timeline_of(const History& history, std::span<const LedgerRow> ledger) {
  Timeline timeline;
  std::set<std::string_view> to_run;
  std::set<std::string_view> to_record;
  for (const Step& step : pending_steps(history, ledger)) {
    (step.runs() ? timeline.files : timeline.only_to_record).push_back(*step.file);
    (step.runs() ? to_run : to_record).insert(step.file->name);
  }

  std::set<std::string_view> stood_in_for;
  for (const Regeneration& regeneration : history.regenerations) {
    const bool under_way =
        std::ranges::any_of(regeneration.replaced,
                            [&](const std::string& name) { return to_run.contains(name); }) ||
        std::ranges::any_of(regeneration.written,
                            [&](const std::string& name) { return to_record.contains(name); });
    const std::vector<std::string>& idle = under_way ? regeneration.written : regeneration.replaced;
    stood_in_for.insert(idle.begin(), idle.end());
  }
  for (const LedgerRow& row : ledger) {
    const Migration* file = history.find(row.name);
    if (file != nullptr && !stood_in_for.contains(row.name)) timeline.files.push_back(*file);
  }
  std::ranges::sort(timeline.files, {}, &Migration::name);
  return timeline;
}

}  // namespace varve
