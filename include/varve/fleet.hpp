#pragma once

// One history on many databases. The observer is called from several threads, but by one at a time.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "varve/migrate.hpp"
#include "varve/status.hpp"

namespace varve {

/// Exactly one of the first three picks the databases.
struct Fleet {
  std::string each_database;      ///< A glob of the configured server's databases, or of SQLite files.
  std::string each_schema;        ///< A glob of the configured PostgreSQL database's schemas.
  std::vector<std::string> urls;  ///< An empty one, or one that starts with `#`, is passed over.

  std::size_t jobs = 4;
  std::size_t canary = 0;   ///< How many must have been migrated before the rest start.
  bool keep_going = false;  ///< A failure stops only its own database.
};

struct TargetResult {
  enum class Outcome : std::uint8_t {
    migrated,
    up_to_date,
    failed,
    not_started,
    pending,  ///< Of `status` and of a dry run.
    drifted,  ///< Of `status`.
  };

  std::string target;  ///< Never includes a password.
  Outcome outcome = Outcome::not_started;
  /// Those that were taken, or are pending, without their durations. Targets share a list that is the same.
  std::shared_ptr<const std::vector<MigratedFile>> files = std::make_shared<std::vector<MigratedFile>>();
  std::string last_file;  ///< The last one that it has. Empty if it has none, or could not be read.
  std::vector<Diagnostic> errors;
};

/// `migrated`, `up-to-date` and so on.
std::string_view name_of(TargetResult::Outcome outcome);

struct FleetResult {
  std::vector<TargetResult> targets;
  bool declined = false;  ///< A person was asked and said no.

  /// Whether every target had its turn, and none has an error.
  [[nodiscard]] bool passed() const;
};

// A target's failure is part of the result. These throw `Error` only if no target can be started.
FleetResult migrate_each(const Context& context, const Fleet& fleet, const MigrateOptions& options = {});
FleetResult status_each(const Context& context, const Fleet& fleet, const StatusOptions& options = {});

}  // namespace varve
