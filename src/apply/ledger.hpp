#pragma once

// The table `migrations`, exactly as Stacks has it, and the tables in which varve keeps the rest.

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/session/connection.hpp"
#include "history/header.hpp"
#include "history/history.hpp"

namespace varve {

inline constexpr std::string_view kLedger = "migrations";
inline constexpr std::string_view kChecksumsTable = "varve_checksums";
inline constexpr std::string_view kHeadersTable = "varve_headers";
inline constexpr std::string_view kProgressTable = "varve_progress";

struct LedgerRow {
  std::string name;
  std::string checksum;  ///< Of the file as it was applied. Empty when another tool wrote the row.
  bool ran = true;       ///< False when it was recorded without running.
};

/// Starts the name under which the reversal of a file keeps its progress.
inline constexpr std::string_view kUndoing = "undo ";
inline std::string undo_bookmark(const std::string& file) { return std::string(kUndoing) + file; }

// A rollback also keeps notes, in rows that have no statements and hold their text in `session`.
inline constexpr std::string_view kUndoNote = "undo-";
/// The SQL that reverses the file. A half-reversed schema could not give it again.
inline std::string undo_script(const std::string& file) { return "undo-script " + file; }
/// "STEPS FILE": how many files the rollback was asked for, and the last of them.
inline constexpr std::string_view kUndoSteps = "undo-steps";

/// The SQL that runs in place of a file, since `--fill` gave values for its new columns.
inline std::string filled_script(const std::string& file) { return "filled " + file; }

/// How far a file has come that cannot run as one transaction.
struct Progress {
  std::string name;
  std::size_t statements = 0;  ///< How many have taken effect.
  std::string digest;          ///< Of those statements.
  /// While the next statement is under way: how what it changes looked before. Otherwise empty.
  std::string footprint;
  std::string session;  ///< What the remaining statements may need of the session that is gone.

  /// Whether any of the file has, or may have, taken effect.
  [[nodiscard]] bool begun() const { return statements > 0 || !footprint.empty(); }
};

/// The progress under this name if any of its file may have taken effect, or else null.
const Progress* find_begun(std::span<const Progress> unfinished, std::string_view name);

/// Reads and writes the ledger and varve's own tables. A caller that writes must hold a `Migrator`, and have
/// called `create`.
class Ledger {
 public:
  explicit Ledger(Connection& db);

  /// Oldest first. Empty when there is no ledger. Throws if the table of that name is another tool's.
  std::vector<LedgerRow> rows();
  /// The files that were started and not finished.
  std::vector<Progress> unfinished();
  bool has(std::string_view name);
  /// The header that the row's file had, which is blank unless varve generated and ran it. Nothing if the
  /// row is older than such records.
  std::optional<Header> kept_header(const LedgerRow& row);

  /// Makes the tables that are missing.
  void create();

  enum class Entry : unsigned char { ran, not_run };
  struct Recording {
    const Migration* file = nullptr;
    Entry entry = Entry::ran;
    std::string header;  ///< Of a generated file that ran, as text.
  };
  /// Adds their rows, in order. A file that was begun stepwise needs `forget_progress` too.
  void record(const std::vector<Recording>& files);
  /// For files that have rows already.
  void store_checksums(const std::vector<Recording>& files);
  /// Gives a row to the same migration under its new name.
  void repoint(const LedgerRow& row, const Migration& file);
  /// With all that is kept about the file and its reversal.
  void remove(const std::string& name);

  /// The statement that saves the progress, whose `session` is an SQL expression for the server to evaluate.
  [[nodiscard]] std::string saving(const Progress& progress) const;
  void keep_note(std::string_view name, std::string_view text);
  void forget_progress(std::string_view name);
  [[nodiscard]] Dialect dialect() const { return db_.dialect(); }
  [[nodiscard]] const std::string& schema() const { return schema_; }
  /// As statements name it.
  [[nodiscard]] std::string progress_table() const;

 private:
  [[nodiscard]] std::string qualified(std::string_view table) const;
  [[nodiscard]] std::string key(std::string_view name) const;
  [[nodiscard]] std::string deleting(std::string_view table, std::string_view name) const;
  /// `rows` are those of `keys`, as SQL.
  [[nodiscard]] std::string replacing(std::string_view table, std::string_view keys,
                                      std::string_view rows) const;
  [[nodiscard]] std::string storing_checksums(const std::vector<Recording>& files) const;
  bool exists(std::string_view table);
  std::vector<Row> own_rows(std::string_view table, std::string_view columns);

  Connection& db_;
  /// Qualifies the tables in every statement, since a file may change the session's default schema.
  std::string schema_;
  std::vector<std::string> tables_;  ///< Those of ours that are known to exist.
};

}  // namespace varve
