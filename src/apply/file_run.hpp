#pragma once

#include <functional>
#include <optional>
#include <string>

#include "apply/conventions.hpp"
#include "apply/file_journal.hpp"
#include "apply/ledger.hpp"
#include "apply/survey.hpp"
#include "engine/session/executor.hpp"
#include "engine/session/lock_watcher.hpp"

namespace varve {

/// One file, read and ready to run.
struct Work {
  Migration file;
  Header header;
  Survey survey;
  std::string header_to_keep;  ///< For the ledger, from which the file can then be taken back.
};

/// Throws for a file that no engine would run as its author meant.
Work read_work(Dialect dialect, Migration file);

/// Throws for a file that must not be applied to a database whose ledger is in this schema.
void require_fit_to_apply(const Work& work, const std::string& home_schema);

/// Stands around each statement that does some work, in its transaction if it has one. It must call `run`
/// with that statement, or with one that does the same.
using StatementWatcher = std::function<void(const SourceStatement& statement, const RunSql& run)>;

struct RunOutcome {
  bool as_written = true;  ///< No convention changed a statement.
};

/// Runs a file's statements, from the bookmark on if there is one. A file that is not stepwise leaves its
/// transaction open, for the caller to add the ledger row to. On failure the caller must `abandon`; the
/// error has the file's name and line.
RunOutcome run_file(const Work& work, Executor& executor, Conventions& conventions, Observer& observer,
                    const Bookmark* bookmark = nullptr, const StatementWatcher& watcher = {});

/// Throws the exception that is being handled again, naming the file unless it has a place already.
[[noreturn]] void rethrow_in(const Migration& file);

}  // namespace varve
