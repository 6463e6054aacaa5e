#pragma once

// All that the rest of varve can do with Stacks' plan, which it never sees.

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "schema/desired.hpp"
#include "schema/dialect.hpp"
#include "schema/outline.hpp"

namespace varve {

struct Plan;

struct FileText {
  std::string name;  ///< For messages.
  std::string_view text;
};

/// Where to find what a snapshot cannot hold: composite keys, checks, decimal sizes and index expressions.
struct SnapshotSupplement {
  const Schema* recorded = nullptr;  ///< varve's record, if there is one.
  FileText state;                    ///< Else varve.state.json in version 1, if its text is not empty.
};

enum class SnapshotAuthor : std::uint8_t { varve, other };

/// `varve` only for the very bytes that some run of varve would write, in this checkout or another.
SnapshotAuthor author_of_snapshot(const FileText& snapshot);

/// Whether `updatedAt` holds a real time, as Stacks writes it. This also works on one side of a conflict,
/// whose `hash` may be wrong.
bool is_dated(const FileText& snapshot);

std::vector<TableOutline> outline_of_snapshot(const FileText& snapshot);

/// The plan that an application's models make.
class ModelPlan {
 public:
  /// Of no models.
  explicit ModelPlan(Dialect dialect);
  explicit ModelPlan(Plan plan);

  [[nodiscard]] std::vector<TableOutline> outline() const;
  /// The snapshot's `plan` alone.
  [[nodiscard]] std::string to_json() const;

  /// The snapshot of these models.
  [[nodiscard]] std::string snapshot() const;
  /// The snapshot of a history that may be behind these models, and has `recorded`. What the models now
  /// declare otherwise is taken from the `previous` snapshot, if that has it. Its text may be empty.
  [[nodiscard]] std::string snapshot(const RecordedSchema& recorded, const FileText& previous) const;

  /// The schema that a snapshot stands for. Where an older Stacks wrote these same models down differently,
  /// it is brought up to date, since nobody asked for those differences.
  [[nodiscard]] RecordedSchema import_snapshot(const FileText& snapshot, SnapshotAuthor author,
                                               const SnapshotSupplement& supplement) const;

 private:
  std::shared_ptr<const Plan> plan_;
};

}  // namespace varve
