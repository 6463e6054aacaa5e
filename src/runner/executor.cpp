#include "runner/executor.hpp"

#include <exception>

namespace varve {

void Executor::begin() {
  if (open_) return;
  open_transaction();
  open_ = true;
}

void Executor::commit() {
  if (!open_) return;
  commit_transaction();
  open_ = false;
}

void Executor::abandon() noexcept {
  db_.roll_back();
  open_ = false;
  try {
    reset_session();
  } catch (const std::exception&) {
    return;  // The session is gone, and the failure that led here is on its way to the user.
  }
}

void Executor::run_alone(std::string_view sql, const Afterwards& afterwards) {
  db_.execute(sql);
  if (afterwards) db_.query(afterwards());
}

std::unique_ptr<Executor> make_executor(Connection& db, const ExecutorOptions& options) {
  switch (db.dialect()) {
    case Dialect::sqlite:
      break;
    case Dialect::postgres:
      return make_postgres_executor(db, options);
    case Dialect::mysql:
      return make_mysql_executor(db, options);
  }
  return make_sqlite_executor(db, options);
}

}  // namespace varve
