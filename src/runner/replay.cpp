#include "runner/replay.hpp"

#include "runner/file_run.hpp"
#include "runner/source.hpp"

namespace varve {

void replay(Connection& db, std::span<const Migration> files, Conventions& conventions, Observer& observer) {
  const std::unique_ptr<Executor> executor = make_executor(db);
  for (const Migration& file : files) {
    try {
      run_file({file, read_header(file), survey_of(db.dialect(), file)}, *executor, conventions, observer);
      executor->commit();
    } catch (...) {
      executor->abandon();
      rethrow_in(file);
    }
  }
}

}  // namespace varve
