#include "runner/replay.hpp"

#include "runner/file_run.hpp"
#include "runner/source.hpp"

namespace varve {

void replay(Connection& db, std::span<const Migration> files, Conventions& conventions, Observer& observer) {
  const std::unique_ptr<Executor> executor = make_executor(db);
  for (const Migration& file : files) {
    try {
      const Work work = read_work(db.dialect(), held_if_short(file));
      if (work.survey.needs_ledger) Ledger(db).create();
      run_file(work, *executor, conventions, observer);
      executor->commit();
    } catch (...) {
      executor->abandon();
      rethrow_in(file);
    }
  }
}

}  // namespace varve
