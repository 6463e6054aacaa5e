#include "author/merged_records.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "apply/source.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "history/conflict.hpp"

namespace varve {
namespace {

std::vector<std::string> sides(const HistoryStore::Record& record) {
  return record.text ? sides_of(*record.text) : std::vector<std::string>();
}

std::vector<std::string> state_sides(const HistoryStore& store) {
  std::vector<std::string> texts = sides(store.state_record());
  if (std::ranges::any_of(texts, has_recorded_schema))
    std::ranges::transform(texts, texts.begin(), without_supplement);
  return texts;
}

/// What a change is about: `table.member`, or the table where it is all of it.
std::string subject_of(const Change& change) {
  const std::string& table = table_of(change);
  return std::visit(
      [&]<class C>(const C& c) -> std::string {
        if constexpr (requires { c.column; }) {
          return table + "." + c.column.name;
        } else if constexpr (requires { c.before.name; }) {
          return table + "." + c.before.name;
        } else if constexpr (requires { c.index; }) {
          return table + "." + c.index.name;
        } else if constexpr (requires { c.check; }) {
          return table + "." + c.check.name;
        } else if constexpr (requires { c.key; }) {
          return c.key.columns.empty() ? table : table + "." + c.key.columns.front();
        } else if constexpr (requires { c.before->name; }) {
          return (c.before ? c.before : c.after)->name;
        } else if constexpr (requires { c.table + c.from; }) {
          return table + "." + c.from;
        } else if constexpr (requires { c.from; }) {
          return c.from;
        } else {
          return table;
        }
      },
      change);
}

/// By subject, a file that only that side lists. What a regenerate wrote only restates older changes.
std::map<std::string, std::string> subjects_of(const MergedRecords& records, std::size_t side,
                                               const History& history) {
  std::set<std::string_view> restated;
  for (const Regeneration& each : records.state.regenerations)
    restated.insert(each.written.begin(), each.written.end());
  std::map<std::string, std::string> subjects;
  for (const ApplicationFile& file : history.application) {
    const bool is_its_own =
        records.checksums[side].contains(file.name) && !records.checksums[1 - side].contains(file.name);
    if (!is_its_own || restated.contains(file.name)) continue;
    for (const Change& change : read_header(file).changes) subjects.emplace(subject_of(change), file.name);
  }
  return subjects;
}

/// A side that has no record, or whose snapshot `buddy` wrote, is known only by that snapshot.
void import_snapshots(MergedRecords& records, const HistoryStore& store, const ModelPlan& models) {
  const std::vector<std::string> states = state_sides(store);
  const std::vector<std::string> snapshots = sides(store.snapshot_record());
  if (!snapshots.empty()) records.snapshot = snapshots.front();
  const std::size_t count = snapshots.empty() ? 0 : std::max(snapshots.size(), states.size());
  const auto of_side = [](const std::vector<std::string>& texts, std::size_t side) {
    return texts.empty() ? std::string_view() : texts[std::min(side, texts.size() - 1)];
  };
  const std::optional<RecordedSchema> other =
      records.schemas.empty() ? std::nullopt : std::optional(records.schemas.front());
  for (std::size_t side = 0; side < count; ++side) {
    const FileText snapshot{store.snapshot_record().name, of_side(snapshots, side)};
    const FileText state{store.state_record().name, of_side(states, side)};
    const std::optional<RecordedSchema> recorded =
        states.empty() ? std::nullopt : parse_recorded_schema(state.text, state.name);
    if (recorded && !is_dated(snapshot)) continue;
    const std::optional<RecordedSchema>& known = recorded ? recorded : other;
    records.schemas.push_back(models.import_snapshot(
        snapshot, SnapshotAuthor::other,
        known ? SnapshotSupplement{.recorded = &known->schema} : SnapshotSupplement{.state = state}));
  }
}

}  // namespace

MergedRecords read_merged_records(const HistoryStore& store, const ModelPlan& models, Dialect dialect) {
  MergedRecords records{.state = {.dialect = dialect}};
  for (const std::string& text : sides(store.checksum_record())) {
    records.checksums.push_back(parse_checksums(text, store.checksum_record().name));
  }
  for (const std::string& text : state_sides(store)) {
    State state = parse_state(text, store.state_record().name);
    for (auto& [table, differences] : state.adopted) records.state.adopted[table].merge(differences);
    for (const Regeneration& each : state.regenerations) {
      if (!contains(records.state.regenerations, each)) records.state.regenerations.push_back(each);
    }
    for (const Note& note : state.notes) {
      if (!std::ranges::any_of(records.state.notes, [&](const Note& each) { return each.id == note.id; }))
        records.state.notes.push_back(note);
    }
    records.state.sql.parts.merge(state.sql.parts);
    records.state.sql.respelled.merge(state.sql.respelled);
    records.state.notes_taken.merge(state.notes_taken);
    std::optional<RecordedSchema> recorded = parse_recorded_schema(text, store.state_record().name);
    if (recorded || !state.snapshot_hash.empty()) records.varve_has_generated = true;
    if (recorded) records.schemas.push_back(std::move(*recorded));
  }
  import_snapshots(records, store, models);
  return records;
}

std::vector<Diagnostic> same_name_conflicts(const MergedRecords& records, const History& history) {
  std::vector<Diagnostic> found;
  for (const ApplicationFile& file : history.application) {
    const auto vouches = [&](const Checksums& side) {
      const std::string* listed = find_in(side, file.name);
      return listed != nullptr && *listed == file.checksum;
    };
    const std::string text =
        std::ranges::any_of(records.checksums, vouches) ? "" : read_text(file.path).value_or("");
    if (!has_conflict(text)) continue;
    std::string message = "both branches wrote a migration of this name";
    for (const std::string& side : sides_of(text)) {
      const Changes changes = parse_header(side, file.name).changes;
      if (!changes.empty())
        message +=
            "\n    one is to " + join(changes, "; ", [](const Change& each) { return describe(each); });
    }
    found.push_back(
        {.code = "branches-collide",
         .message = std::move(message),
         .hint = "keep the one that shared databases have run (`git checkout --ours` or `--theirs`); then "
                 "`varve resolve` and `varve generate` write the other's changes again, on top of it",
         .location = Location{.file = file.name}});
  }
  return found;
}

Checksums merged_checksums(const MergedRecords& records, const History& history) {
  const Checksums present = checksums_of(history);
  Checksums merged;
  for (const Checksums& side : records.checksums) {
    for (const auto& entry : side) {
      const auto lists_it = [&](const Checksums& each) { return each.contains(entry.first); };
      const std::string* now = find_in(present, entry.first);
      if (now == nullptr && !std::ranges::all_of(records.checksums, lists_it)) continue;
      if (!merged.contains(entry.first) || (now != nullptr && *now == entry.second))
        merged[entry.first] = entry.second;
    }
  }
  return merged;
}

std::vector<std::string> overlaps(const MergedRecords& records, const History& history) {
  std::vector<std::string> found;
  if (records.checksums.size() < 2) return found;
  const auto theirs = subjects_of(records, 1, history);
  for (const auto& [ours, our_file] : subjects_of(records, 0, history)) {
    for (const auto& [their, their_file] : theirs) {
      if (ours != their && !ours.starts_with(their + ".") && !their.starts_with(ours + ".")) continue;
      found.push_back(fmt::format("{}, in {} and {}", std::max(ours, their), our_file, their_file));
    }
  }
  return found;
}

}  // namespace varve
