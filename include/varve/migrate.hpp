#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "varve/context.hpp"
#include "varve/generate.hpp"

namespace varve {

struct MigrateOptions {
  bool dry_run = false;  ///< List what is pending and check the data, but change nothing.
  std::string to;        ///< The last file to apply, by name or ordinal. Empty for all.
  /// Runs `generate` first, with these options.
  std::optional<GenerateOptions> generate;
  bool force = false;            ///< Do not ask first, where the project would.
  bool create_database = false;  ///< Create a server's database if it is missing.
  bool strict_order = false;     ///< Refuse a pending file that sorts before an applied one.
  /// How long one attempt waits for a table that is in use. When set, it also bounds the wait for another
  /// runner.
  std::optional<std::chrono::milliseconds> lock_timeout;
  bool auth = true;  ///< Under the Stacks profile, whether to make the framework's auth tables.
  /// Lets the files alter or drop these parts although they are not as the files expect: `table.name`, a
  /// whole table, or an object that belongs to none. No conversion may change a value even so.
  std::vector<std::string> overwrite;
  /// `TABLE.COLUMN=SQL`: the value of existing rows for a new column that a file gives none.
  std::vector<std::string> fill;
  /// First take back the generated files that the checkout lacks or has with other text. Losing data takes
  /// `force`.
  bool rewind = false;
  /// Hold back the files that are marked for after the deploy, and those that need them.
  bool before_deploy = false;
};

struct MigratedFile {
  enum class Outcome : std::uint8_t {
    applied,
    recorded,  ///< Entered in the ledger without running: the database has its effects already.
    gated,     ///< Held back, and still pending.
  };

  std::string name;
  Outcome outcome = Outcome::applied;
  std::string reason;  ///< Why it was recorded or gated.
  std::chrono::milliseconds duration{0};
  bool waits_for_deploy = false;  ///< Whether it was gated by `before_deploy`.
};

struct MigrateResult {
  std::string database;  ///< For people to read. Never includes the password.
  bool created_database = false;
  bool declined = false;  ///< A person was asked and said no. Nothing was applied.
  std::optional<GenerateResult> generated;
  std::vector<MigratedFile> files;   ///< In order. With `dry_run`, what would happen.
  std::vector<PlannedFile> rewound;  ///< Newest first, each with the changes that took it back.

  /// Whether there was nothing to apply or record.
  [[nodiscard]] bool up_to_date() const {
    bool idle = rewound.empty();
    for (const MigratedFile& file : files) idle = idle && file.outcome == MigratedFile::Outcome::gated;
    return idle;
  }
};

/// Applies the pending migrations, each statement once, whatever else runs at the same time. Throws
/// `Error`; the files before the one that failed stay applied.
MigrateResult migrate(const Context& context, const MigrateOptions& options = {});

}  // namespace varve
