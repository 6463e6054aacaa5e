#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "history/checksums.hpp"
#include "history/state.hpp"
#include "io/journal.hpp"
#include "project/project.hpp"

namespace varve {

/// What a command wants to change, all at once.
struct HistoryUpdate {
  std::vector<Migration> added;  ///< With their `text`, or a `path` to copy.
  std::vector<ApplicationFile> archived;
  State state;                        ///< Written when there is a `schema`, or something is archived.
  std::optional<std::string> schema;  ///< From `schema_json`.
  /// Whether `schema` accounts for every file of the history, so that the state may hold their hash.
  bool covers_files = true;
  std::optional<std::string> snapshot;
  Edits edits;  ///< Newly accepted.
};

/// A project's migrations, checksums, state and snapshot, locked against other runs of varve.
class HistoryStore {
 public:
  /// Writing first completes, or clears away, a write that was interrupted.
  enum class Access : std::uint8_t { read, write };
  HistoryStore(const Project& project, Access access);

  [[nodiscard]] const History& history() const { return history_; }
  /// Files that changed, vanished or are forbidden, and records that a merge left in conflict.
  [[nodiscard]] std::vector<Diagnostic> problems() const;

  /// A record's text, with the name that messages give it.
  struct Record {
    std::string path;
    std::string name;
    std::optional<std::string> text;
    /// Whether writing `wanted` would change nothing but white space at the ends.
    [[nodiscard]] bool holds(std::string_view wanted) const;
  };
  [[nodiscard]] const Record& checksum_record() const { return checksums_; }
  [[nodiscard]] const Record& state_record() const { return state_record_; }
  /// Read on first use, since `migrate` has no need of it.
  [[nodiscard]] const Record& snapshot_record() const;
  /// Of its text, which need not be held for this. Empty when there is none.
  [[nodiscard]] std::string snapshot_checksum() const;

  [[nodiscard]] const Checksums& listed() const;
  /// A blank state when there is no file.
  [[nodiscard]] const State& state() const { return state_; }
  /// Nothing if varve has generated nothing yet, or the state is in version 1.
  [[nodiscard]] std::optional<RecordedSchema> recorded_schema() const;
  /// Throws if a merge left it in conflict.
  [[nodiscard]] std::optional<FileText> snapshot() const;
  /// Whether the files that there were when the state was written are still as they were.
  [[nodiscard]] bool files_are_as_recorded() const;
  /// Whether numbered files have been added after those.
  [[nodiscard]] bool has_newer_files() const;

  /// Takes the last files out of `history`. The commit deletes them.
  void withdraw(std::size_t count);

  /// Also lists every file in varve.sum. Returns the names of the records that it rewrote. The store is
  /// out of date afterwards.
  std::vector<std::string> commit(HistoryUpdate update);

 private:
  [[nodiscard]] Record read_record(std::string path) const;

  const Project& project_;
  FolderLock lock_;
  Journal journal_;
  History history_;
  std::vector<ApplicationFile> withdrawn_;
  Record checksums_;
  Record state_record_;
  mutable std::optional<Record> snapshot_;
  mutable std::optional<Checksums> listed_;
  State state_;
};

/// A file that is about to be written.
Migration draft_migration(std::string name, std::string text);

/// The history as it is on disk, for a command that writes no project file. Throws if a listed file
/// has changed or vanished, or if the policy forbids one.
History read_history(const Project& project);

struct InspectedHistory {
  History history;
  std::vector<Diagnostic> problems;
};
/// The same, with those problems returned instead.
InspectedHistory inspect_history(const Project& project);

}  // namespace varve
