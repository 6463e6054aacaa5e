#pragma once

#include <span>

#include "apply/conventions.hpp"
#include "apply/file_run.hpp"

namespace varve {

/// Runs files on a scratch database exactly as `migrate` would, but with no lock, gate or data check.
/// A file that uses the ledger finds it empty. The caller decides when `before_history` and
/// `after_history` run. An engine's error gains the file's name (as its location's `file`) and line.
void replay(Connection& db, std::span<const Migration> files, Conventions& conventions, Observer& observer);

/// The same for one file, with a watcher around each statement.
void replay_watched(Connection& db, const Migration& file, Conventions& conventions, Observer& observer,
                    const StatementWatcher& watcher);

/// The same, after comparing the database with what each file expects, as `migrate` does.
void replay_checking(Connection& db, std::span<const Migration> files, Conventions& conventions,
                     Observer& observer);

}  // namespace varve
