#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "diff/merge.hpp"
#include "project/last_generated.hpp"
#include "schema/desired.hpp"
#include "schema/hazard.hpp"
#include "varve/generate.hpp"

namespace varve {

/// What the source asks of the history, worked out without a database.
struct Request {
  Intent intent;
  Trust trust = Trust::none;
  bool has_before = false;         ///< Whether a record or a snapshot gave `intent.before`.
  std::vector<std::string> order;  ///< Every desired table, even one that the intent leaves out.
  Origins origins;
  std::vector<WidenedIndex> widened_indexes;
  std::vector<Hazard> granted;  ///< Those that had consent in the files that are being amended.
  /// The schema to record once the history has it. Nothing when the record is up to date.
  std::optional<std::string> record;

  /// The changes, assuming that the history builds just what `intent.before` says.
  [[nodiscard]] Changes changes() const;
};

/// With `changed_tables`, the intent leaves out the tables that are as recorded, if the record is trusted.
enum class Scope : std::uint8_t { changed_tables, every_table };

/// `steps` are remembered hints: see diff/remembered_hints.hpp.
Request make_request(const Project& project, const History& history, Desired desired, LastGenerated last,
                     const GenerateOptions& options, Scope scope, const Changes& steps);

/// Takes one `--rename` flag. Its old name is checked against `before`, unless that is empty.
void add_rename(Hints& hints, const std::string& flag, const Schema& before, const Schema& models);

/// What `--rename` and the models' hints add to the steps of a history that is not being generated.
Changes steps_to_note(Dialect dialect, const History& history, const Schema& recorded, const Desired& desired,
                      const GenerateOptions& options, const Changes& steps);

}  // namespace varve
