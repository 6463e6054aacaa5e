#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_set>

#include "apply/agenda.hpp"

namespace varve {
namespace {

using Names = std::unordered_set<std::string_view>;

/// The regenerations whose replaced files the database has begun, newest first.
std::vector<const Regeneration*> regenerations_begun(const History& history, const Names& recorded) {
  std::vector<const Regeneration*> regenerations;
  Names inherited;
  for (const Regeneration& regeneration : history.regenerations) {
    const auto has = [&](const std::string& name) {
      return recorded.contains(name) || inherited.contains(name);
    };
    if (std::ranges::none_of(regeneration.replaced, has)) continue;
    regenerations.insert(regenerations.begin(), &regeneration);
    inherited.insert(regeneration.written.begin(), regeneration.written.end());
  }
  return regenerations;
}

/// Where a file runs: by its name, or just ahead of the files that replaced it when it sorts after those.
struct Place {
  std::string_view beside;
  int offset = 0;
  auto operator<=>(const Place&) const = default;
};

struct Entry {
  Place place;
  bool record_only = false;
};
using Entries = std::map<std::string_view, Entry>;

/// Brings back the replaced files, and leaves their replacements only to be recorded.
void unfold(const Regeneration& regeneration, Entries& entries) {
  std::optional<Place> limit;
  for (const std::string& name : regeneration.written) {
    Entry& entry = entries.try_emplace(name, Entry{.place = {name}}).first->second;
    entry.record_only = true;
    limit = std::min(limit.value_or(entry.place), entry.place);
  }
  for (const std::string& name : regeneration.replaced) {
    const Place own{name};
    entries[name].place = limit ? std::min(own, Place{limit->beside, limit->offset - 1}) : own;
  }
}

Step step_for(const History& history, std::string_view name, const Entry& entry) {
  const Migration* file = history.find(name);
  if (file == nullptr) {
    throw Error({.code = "missing-archive",
                 .message = fmt::format("this database is from before a regenerate, and needs {}, which is "
                                        "not in the archive",
                                        name),
                 .hint = "restore the archive folder from version control"});
  }
  if (!entry.record_only) return {.file = file};
  return {file, MigratedFile::Outcome::recorded, "the database has the files that it replaced"};
}

}  // namespace

std::vector<Step> pending_steps(const History& history, std::span<const LedgerRow> ledger) {
  Names recorded(ledger.size());
  for (const LedgerRow& row : ledger) recorded.insert(row.name);

  Entries entries;
  const auto enter = [&](const Migration& file) {
    if (!recorded.contains(file.name)) entries[file.name].place = {file.name};
  };
  std::ranges::for_each(history.application, enter);
  std::ranges::for_each(history.packages, enter);
  for (const Regeneration* regeneration : regenerations_begun(history, recorded))
    unfold(*regeneration, entries);

  std::map<std::pair<Place, std::string_view>, Step> ordered;
  for (const auto& [name, entry] : entries) {
    if (!recorded.contains(name)) ordered[{entry.place, name}] = step_for(history, name, entry);
  }
  std::vector<Step> steps;
  steps.reserve(ordered.size());
  for (auto& [place, step] : ordered) steps.push_back(std::move(step));
  return steps;
}

}  // namespace varve
