#include "apply/replay.hpp"

#include <algorithm>

#include "apply/definition_checks.hpp"
#include "apply/file_run.hpp"
#include "apply/source.hpp"

namespace varve {
namespace {

// Files are read in groups: on a large schema each statement evicts the reader from the processor's caches.
constexpr std::size_t kFilesReadAhead = 128;

std::vector<Work> read_ahead(Dialect dialect, std::span<const Migration> files) {
  std::vector<Work> works;
  for (const Migration& file : files.first(std::min(files.size(), kFilesReadAhead))) {
    try {
      works.push_back(read_work(dialect, with_text_if_short(file)));
    } catch (const Error&) {
      if (works.empty()) rethrow_in(file);
      break;  // The files before it run first, and may fail first.
    }
  }
  return works;
}

void run_and_commit(const Work& work, Executor& executor, Conventions& conventions, Observer& observer,
                    const StatementWatcher& watcher = {}) {
  try {
    if (!work.survey.overwrites_ledger.empty())
      require_ledger_spared(work.file, work.survey, executor.db().home_schema());
    if (work.survey.needs_ledger) Ledger(executor.db()).create();
    run_file(work, executor, conventions, observer, nullptr, watcher);
    executor.commit();
  } catch (...) {
    executor.abandon();
    rethrow_in(work.file);
  }
}

}  // namespace

void replay(Connection& db, std::span<const Migration> files, Conventions& conventions, Observer& observer) {
  const std::unique_ptr<Executor> executor = db.make_executor({});
  while (!files.empty()) {
    const std::vector<Work> works = read_ahead(db.dialect(), files);
    for (const Work& work : works) run_and_commit(work, *executor, conventions, observer);
    files = files.subspan(works.size());
  }
}

void replay_watched(Connection& db, const Migration& file, Conventions& conventions, Observer& observer,
                    const StatementWatcher& watcher) {
  run_and_commit(read_ahead(db.dialect(), {&file, 1}).front(), *db.make_executor({}), conventions, observer,
                 watcher);
}

void replay_checking(Connection& db, std::span<const Migration> files, Conventions& conventions,
                     Observer& observer) {
  const DefinitionChecker checker(db, conventions);
  std::size_t played = 0;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const Header header = read_header(files[i]);
    if (!header.expectations && header.rebuilds.empty()) continue;
    replay(db, files.subspan(played, i - played), conventions, observer);
    played = i;
    std::vector<Diagnostic> problems = checker.check(header, files[i].name);
    for (Diagnostic& problem : problems) {
      problem.hint =
          "it was generated without one of the files before it; if no shared database has run it, "
          "delete it, and run `varve resolve` and `varve generate`";
    }
    throw_if_any(std::move(problems));
  }
  replay(db, files.subspan(played), conventions, observer);
}

}  // namespace varve
