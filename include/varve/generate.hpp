#pragma once

#include <string>
#include <vector>

#include "varve/context.hpp"

namespace varve {

struct GenerateOptions {
  bool check = false;    ///< Only compare models and record. Needs no scratch database and writes nothing.
  bool dry_run = false;  ///< Do everything but write.
  bool force = false;    ///< Allow every hazard.
  std::vector<std::string> allow;    ///< `data-loss` or `needs-backfill`, each optionally `:TABLE[.COLUMN]`.
  std::vector<std::string> renames;  ///< `TABLE.OLD=NEW` for a column, `OLD=NEW` for a table.
  std::vector<std::string> keep;     ///< Tables that stay although their model is gone.
  bool catch_up = false;             ///< Also write the differences that were adopted.
  bool from_db = false;              ///< Compare the models with the live database.
  bool online = false;               ///< Prefer statements that do not block writers.
  bool rehearse = true;
  bool amend = false;         ///< Replace the generated files at the end that are in no Git commit.
  bool all_dialects = false;  ///< Do the same for each other dialect that has a history.
  bool rolling = false;  ///< Write files for before and after a deploy, between which both releases work.
};

struct Risk {
  std::string
      hazard;  ///< `data-loss`, `needs-backfill`, `may-fail`, `locks`, `rewrites` or `breaks-clients`.
  std::string subject;  ///< `table` or `table.column`.
  std::string reason;
};

struct PlannedFile {
  std::string name;
  std::vector<std::string> changes;  ///< One readable line each.
  std::vector<Risk> risks;
  std::string sql;  ///< The whole file. Empty with `check`.
  bool after_deploy = false;
};

struct GenerateResult {
  std::string folder;  ///< Of the migrations, relative to the project's root.
  std::vector<PlannedFile> files;
  std::vector<std::string> staged;   ///< Package files copied into the history.
  std::vector<std::string> adopted;  ///< Newly accepted differences between history and models.

  std::vector<std::string> replaced;           ///< The files that `amend` took away.
  std::vector<GenerateResult> other_dialects;  ///< With `all_dialects`.

  [[nodiscard]] bool up_to_date() const {
    bool idle = files.empty() && staged.empty() && replaced.empty();
    for (const GenerateResult& other : other_dialects) idle = idle && other.up_to_date();
    return idle;
  }
};

/// Appends the migrations that the models call for: all of them or nothing. Throws `Error`.
GenerateResult generate(const Context& context, const GenerateOptions& options = {});

}  // namespace varve
