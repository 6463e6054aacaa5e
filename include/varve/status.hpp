#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "varve/context.hpp"

namespace varve {

struct StatusOptions {
  bool check = false;            ///< A pending file fails too.
  bool reconcile = false;        ///< Repair the ledger where the schema proves what happened.
  bool include_partial = false;  ///< With `reconcile`, also record files that took effect in part.
};

enum class FileState : std::uint8_t {
  applied,       ///< Recorded, and what history keeps of it is there.
  pending,       ///< Not recorded, and none of it is there.
  stranded,      ///< Not recorded, yet all of it is there.
  partial,       ///< Not recorded, yet some of it is there.
  reverted,      ///< Recorded, yet something that history keeps of it is missing.
  unverifiable,  ///< Not recorded, and it leaves nothing in the schema to look for.
  gated,         ///< Not recorded, and held back while a feature is off.
};

std::string_view name_of(FileState state);

/// Something that a file makes.
struct FileEffect {
  std::string kind;   ///< `table`, `column`, `index`, `constraint`, `enum`, `view` or `trigger`.
  std::string table;  ///< That it belongs to. Empty for a table, an enum or a view.
  std::string name;
  bool present = false;
};

struct FileStatus {
  std::string file;
  std::string label;  ///< The name without its ordinal and extension.
  bool recorded = false;
  FileState state = FileState::pending;
  std::vector<FileEffect> effects;  ///< Those that later files leave standing, by their names today.
  std::string note;                 ///< Why it is gated, or how far an interrupted run came.
};

/// A ledger row without a file.
struct Orphan {
  std::string migration;
  std::string renamed_to;  ///< The one unrecorded file with its label, if no other row wants that.
  bool ambiguous = false;  ///< Several files or rows share its label.
};

struct StatusResult {
  std::string dialect;
  std::string folder;  ///< Of the migrations, relative to the project's root.
  std::vector<FileStatus> files;
  std::vector<Orphan> orphans;
  std::size_t recorded_count = 0;
  std::vector<std::string> edited;       ///< Applied files whose text has changed since.
  std::vector<std::string> differences;  ///< Where the database is not what the applied files build.
  std::vector<std::string> extras;       ///< What only the database has. That is not drift.
  std::vector<std::string> unjudged;     ///< What could not be checked, and why.
  std::vector<std::string> repairs;      ///< What `reconcile` did. All else describes the state after it.
  bool drift = false;
  bool passed = true;  ///< False on drift, or with `check` on a file still to run. A reconcile passes.

  [[nodiscard]] std::size_t count(FileState state) const;
};

/// Holds the files against the ledger, and the database against history. Only `reconcile` writes, and only
/// to the ledger. Throws `Error`.
StatusResult status(const Context& context, const StatusOptions& options = {});

/// The report for a person, ending in a newline. `every_file` lists the applied files too.
std::string to_text(const StatusResult& result, bool every_file = false);
/// The report as one JSON object with Stacks' keys, without a final newline.
std::string to_json(const StatusResult& result);

}  // namespace varve
