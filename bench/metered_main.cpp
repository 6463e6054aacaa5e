// varve with a meter on its calls into SQLite, which tells at the end what those have cost. Timed from
// outside, varve's own share is lost in the noise of an engine that takes fifty times as long.

#include <sqlite3.h>

#include <cstdio>
#include <ctime>
#include <utility>

#include "cli/cli.hpp"
#include "io/system.hpp"

namespace {

double thread_seconds() {
  timespec now{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + (static_cast<double>(now.tv_nsec) / 1e9);
}

// varve calls SQLite from one thread.
double engine_seconds = 0;
bool in_engine = false;

template <class Function, class... Arguments>
auto metered(Function function, Arguments... arguments) {
  if (std::exchange(in_engine, true)) return function(arguments...);  // SQLite calls these too.
  const double start = thread_seconds();
  const auto result = function(arguments...);
  engine_seconds += thread_seconds() - start;
  in_engine = false;
  return result;
}

}  // namespace

// The linker's --wrap sends calls of NAME to __wrap_NAME, and calls of __real_NAME to NAME.
// NOLINTBEGIN(*-reserved-identifier,*-macro-parentheses,*-identifier-naming)
#define METER(name, parameters, ...)       \
  extern "C" decltype(name) __real_##name; \
  extern "C" auto __wrap_##name parameters { return metered(__real_##name, __VA_ARGS__); }

METER(sqlite3_open_v2, (const char* file, sqlite3** db, int flags, const char* system), file, db, flags,
      system)
METER(sqlite3_close_v2, (sqlite3 * db), db)
METER(sqlite3_prepare_v2,
      (sqlite3 * db, const char* sql, int size, sqlite3_stmt** statement, const char** rest), db, sql, size,
      statement, rest)
METER(sqlite3_step, (sqlite3_stmt * statement), statement)
METER(sqlite3_finalize, (sqlite3_stmt * statement), statement)
METER(sqlite3_exec, (sqlite3 * db, const char* sql, sqlite3_callback visit, void* visitor, char** problem),
      db, sql, visit, visitor, problem)
METER(sqlite3_serialize, (sqlite3 * db, const char* schema, sqlite3_int64* size, unsigned flags), db, schema,
      size, flags)
// NOLINTEND(*-reserved-identifier,*-macro-parentheses,*-identifier-naming)

// Unlike varve's own, this leaves SQLite's memory statistics on.
int main(int argc, char** argv) {
  varve::tune_allocator();
  const int status = varve::cli::run({argv + 1, argv + argc});
  std::fprintf(stderr, "engine: %f s %lld bytes\n", engine_seconds, sqlite3_memory_highwater(0));
  return status;
}
