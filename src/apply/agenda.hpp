#pragma once

// What a database still needs of a history. Nothing here reads a file or a database.

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apply/ledger.hpp"
#include "history/history.hpp"
#include "varve/migrate.hpp"

namespace varve {

struct Step {
  const Migration* file = nullptr;  ///< Into the history, whose archive it may be in.
  MigratedFile::Outcome outcome = MigratedFile::Outcome::applied;
  std::string reason;
  bool waits_for_deploy = false;

  [[nodiscard]] bool runs() const { return outcome == MigratedFile::Outcome::applied; }
};

/// The files that are not in the ledger, in the order in which to take them. A database that has any file
/// which a regeneration replaced finishes those from the archive, and only records what was written for
/// them. Throws if the archive lacks one.
std::vector<Step> pending_steps(const History& history, std::span<const LedgerRow> ledger);

/// The name of the file that a person means by a name, a path or an ordinal. Throws unless there is just one.
std::string file_called(const History& history, const std::string& wanted);

using KeptHeader = std::function<std::optional<Header>(const LedgerRow&)>;

/// Whether the file may stand for the other text that the database ran. Before varve kept headers, it did
/// not record edits either, so there it is enough that varve.sum lists the file.
bool is_accepted_edit(const History& history, const Migration& file, const LedgerRow& row,
                      const KeptHeader& kept);

struct AgendaOptions {
  std::string to;
  bool strict_order = false;
  std::span<const Progress> unfinished;
  /// Why a file is held back, if it is.
  std::function<std::optional<std::string>(const Migration&)> gate;
  /// Likewise until a deploy is over. It is asked of the files in order.
  std::function<std::optional<std::string>(const Migration&)> holdback = [](const Migration&) {
    return std::nullopt;
  };
  /// Whether a file is meant to be overtaken by later ones.
  std::function<bool(const Migration&)> may_be_late = [](const Migration&) { return false; };
  KeptHeader kept_header = [](const LedgerRow&) { return std::nullopt; };
  std::function<Header(const Migration&)> header = [](const Migration&) { return Header(); };
  /// An older release may be deployed on a newer database, whatever that has lost since.
  bool may_be_ahead = true;
};

struct Agenda {
  std::vector<Step> steps;
  bool reaches_end = true;  ///< False when `to` leaves files pending.
  /// Applied files whose checksum the database lacks, or whose edit was accepted.
  std::vector<Ledger::Recording> checksums_to_store;
  std::vector<Diagnostic> warnings;
  /// By pending file that is out of order, the last that has run.
  std::map<std::string, std::string> overtaken_by;
};

/// The hint for a file that cannot run after one that sorts later.
std::string way_back_in_order(std::string_view pending, std::string_view applied);

/// Throws if the ledger and the history disagree.
Agenda plan_agenda(const History& history, std::span<const LedgerRow> ledger, const AgendaOptions& options);

}  // namespace varve
