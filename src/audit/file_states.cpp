#include "audit/file_states.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <utility>

namespace varve {
namespace {

using Naming = Artifact::Naming;

/// What the schema says about whether one file has run.
struct Tally {
  std::vector<FileEffect> effects;
  bool done = false;
  bool undone = false;
  std::vector<const Artifact*> removals;
};

FileEffect to_effect(Effect::Kind kind, const Address& address, bool present) {
  constexpr std::array kNames{"table", "column", "index", "constraint", "enum", "view", "trigger", "other"};
  return {kNames.at(static_cast<std::size_t>(kind)), address.table, address.name, present};
}

class Assessor {
 public:
  Assessor(const Inventory& inventory, const Evidence& evidence)
      : inventory_(inventory), evidence_(evidence), tallies_(evidence.ran.size()) {}

  std::vector<FileAssessment> assess() {
    for (const Artifact& artifact : inventory_.artifacts) {
      if (is_gone(artifact)) continue;
      for (const Naming& naming : possible_names(artifact)) claims_[naming.address].insert(&artifact);
    }
    for (const Artifact& artifact : inventory_.artifacts) {
      if (!is_gone(artifact)) weigh(artifact);
    }
    for (std::size_t file = 0; file < tallies_.size(); ++file) {
      for (const Artifact* removed : tallies_[file].removals) weigh_removal(*removed, tallies_[file]);
      assessments_.push_back({state_of(file), std::move(tallies_[file].effects)});
    }
    return std::move(assessments_);
  }

 private:
  [[nodiscard]] bool ran(std::size_t file) const { return evidence_.ran[file]; }
  [[nodiscard]] bool is_gone(const Artifact& artifact) const {
    return artifact.removed_by && ran(*artifact.removed_by);
  }

  /// The name that the applied files leave it with, and those that later files give it.
  [[nodiscard]] std::span<const Naming> possible_names(const Artifact& artifact) const {
    std::size_t first = artifact.names.size() - 1;
    while (first > 0 && !ran(artifact.names[first].file)) --first;
    return std::span(artifact.names).subspan(first);
  }

  [[nodiscard]] const Naming* find_live(std::span<const Naming> names) const {
    const auto found = std::ranges::find_if(
        names, [this](const Naming& each) { return evidence_.live.contains(each.address); });
    return found == names.end() ? nullptr : &*found;
  }

  /// Whether what stands there could be the work of more than one file.
  [[nodiscard]] bool is_contested(const Address& address) const { return claims_.at(address).size() > 1; }

  void weigh(const Artifact& artifact) {
    const std::span<const Naming> names = possible_names(artifact);
    const Naming* live = find_live(names);
    if (ran(artifact.names[0].file)) {
      weigh_recorded(artifact, names.front().address, live != nullptr);
    } else {
      weigh_unrecorded(artifact, names.front(), live, tallies_[artifact.names[0].file]);
    }
    for (std::size_t i = 1; i < names.size(); ++i) {
      if (names[i].own)
        weigh_unrecorded(artifact, names[i], find_live(names.subspan(i)), tallies_[names[i].file]);
    }
    if (artifact.removed_by && artifact.removed_by_name)
      tallies_[*artifact.removed_by].removals.push_back(&artifact);
  }

  [[nodiscard]] bool is_due(const Artifact& artifact, const Address& address) const {
    if (evidence_.built) return evidence_.built->contains(address);
    return !artifact.doubtful &&
           !evidence_.is_held_back(address.table.empty() ? address.name : address.table);
  }

  /// A table's first columns are worth a line only where the table is there without them.
  void note(const Artifact& artifact, const Address& address, bool present, Tally& tally) const {
    const bool has_table = evidence_.live.contains({.name = address.table});
    if (!artifact.with_table || (!present && has_table)) {
      tally.effects.push_back(to_effect(artifact.kind, address, present));
    }
  }

  void weigh_recorded(const Artifact& artifact, const Address& address, bool present) {
    // If a file that is still to run removes it, then its absence speaks of that file.
    if (!present && (artifact.removed_by || !is_due(artifact, address))) return;
    Tally& tally = tallies_[artifact.names[0].file];
    tally.undone |= !present;
    note(artifact, address, present, tally);
  }

  void weigh_unrecorded(const Artifact& artifact, const Naming& naming, const Naming* live, Tally& tally) {
    if (live == nullptr) {
      if (artifact.removed_by) return;
      const bool table_is_anothers =
          artifact.with_table && evidence_.built_with_framework.contains({.name = naming.address.table});
      if (table_is_anothers) return;
      tally.undone = true;
    } else {
      tally.done |= !is_contested(live->address) && !evidence_.built_with_framework.contains(live->address);
    }
    note(artifact, naming.address, live != nullptr, tally);
  }

  /// That something is not there shows a removal only if it once was.
  void weigh_removal(const Artifact& artifact, Tally& tally) {
    const std::size_t maker = artifact.names[0].file;
    const Naming* live = find_live(possible_names(artifact));
    if (live != nullptr) {
      tally.undone |= !is_contested(live->address);
    } else if (ran(maker) ? is_due(artifact, possible_names(artifact).front().address)
                          : assessments_.at(maker).state == FileState::stranded) {
      tally.done = true;
    }
  }

  [[nodiscard]] FileState state_of(std::size_t file) const {
    const Tally& tally = tallies_[file];
    if (ran(file)) return tally.undone ? FileState::reverted : FileState::applied;
    if (tally.done) return tally.undone ? FileState::partial : FileState::stranded;
    return tally.undone || inventory_.generated.contains(file) ? FileState::pending : FileState::unverifiable;
  }

  const Inventory& inventory_;
  const Evidence& evidence_;
  std::vector<Tally> tallies_;
  std::map<Address, std::set<const Artifact*>> claims_;
  std::vector<FileAssessment> assessments_;
};

}  // namespace

std::vector<FileAssessment> assess_files(const Inventory& inventory, const Evidence& evidence) {
  return Assessor(inventory, evidence).assess();
}

}  // namespace varve
