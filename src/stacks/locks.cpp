#include "stacks/locks.hpp"

#include <fmt/core.h>

#include <chrono>
#include <future>
#include <optional>
#include <thread>
#include <vector>

#include "db/common/engine_error.hpp"
#include "db/common/waiting.hpp"
#include "stacks/lock_file.hpp"

namespace varve::stacks {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kRuntimeFile = "storage/framework/runtime/migrations.lock";
constexpr std::string_view kSqliteFile = "database/.migration.lock";
constexpr std::chrono::seconds kSqliteFileExpiry = 60s;
/// A file does not die with its owner, so the wait for one must end.
constexpr std::chrono::seconds kPatience = 30s;

void wait_for_file(LockFile& file, std::string_view name, Observer& observer) {
  const Stopwatch waited;
  const auto try_take = [&] {
    if (file.try_take()) return true;
    if (waited.elapsed() < kPatience) return false;
    throw Error({.code = "buddy-running",
                 .message = fmt::format("`buddy` has held {} for more than {} s", name, kPatience.count()),
                 .hint = "wait for `buddy migrate` to end; if none is running, delete that file"});
  };
  wait_for_lock(fmt::format("`buddy`, which holds {}", name), try_take, std::nullopt, observer);
}

/// Keeps a lock file from expiring.
class Heartbeat {
 public:
  explicit Heartbeat(const LockFile& file)
      : thread_([&file, stopped = stop_.get_future()] {
          while (stopped.wait_for(kSqliteFileExpiry / 4) == std::future_status::timeout) file.touch();
        }) {}
  Heartbeat(const Heartbeat&) = delete;
  Heartbeat& operator=(const Heartbeat&) = delete;
  ~Heartbeat() {
    stop_.set_value();
    thread_.join();
  }

 private:
  std::promise<void> stop_;
  std::thread thread_;
};

struct ServerLock {
  std::string_view take;  ///< Does not wait, and answers `t` or `1`.
  std::string_view release;
};

std::vector<ServerLock> server_locks(Dialect dialect) {
  if (dialect == Dialect::postgres) {
    return {{"pg_try_advisory_lock(-2012371714, -481306629)", "pg_advisory_unlock(-2012371714, -481306629)"},
            {"pg_try_advisory_lock(1199333838)", "pg_advisory_unlock(1199333838)"}};
  }
  return {{"GET_LOCK('stacks_migrations', 0)", "RELEASE_LOCK('stacks_migrations')"},
          {"GET_LOCK('bqb:bun-query-builder:migrate', 0)", "RELEASE_LOCK('bqb:bun-query-builder:migrate')"}};
}

class Locks final : public Lease {
 public:
  Locks(const std::string& root, Connection& db, Observer& observer)
      : db_(db),
        observer_(observer),
        runtime_file_(root, join_path(root, kRuntimeFile), std::nullopt),
        sqlite_file_(root, join_path(root, kSqliteFile), kSqliteFileExpiry) {}
  Locks(const Locks&) = delete;
  Locks& operator=(const Locks&) = delete;

  ~Locks() override {
    try {
      for (const ServerLock& lock : held_) db_.query(fmt::format("SELECT {}", lock.release));
    } catch (const Error& error) {
      observer_.detail(fmt::format("Stacks' locks end with the session: {}", error.what()));
    }
  }

  void take() {
    wait_for_file(runtime_file_, kRuntimeFile, observer_);
    if (db_.dialect() == Dialect::sqlite) {
      wait_for_file(sqlite_file_, kSqliteFile, observer_);
      heartbeat_.emplace(sqlite_file_);
      return;
    }
    // Behind a pooler a session's lock would outlive this run, and would not even exclude.
    if (db_.pooled()) return;
    for (const ServerLock& lock : server_locks(db_.dialect())) {
      const auto try_take = [&] {
        const std::string answer = db_.value(fmt::format("SELECT {}", lock.take));
        return answer == "t" || answer == "1";
      };
      wait_for_lock("another run of varve or `buddy`", try_take, std::nullopt, observer_);
      held_.push_back(lock);
    }
  }

 private:
  Connection& db_;
  Observer& observer_;
  LockFile runtime_file_;
  LockFile sqlite_file_;
  std::optional<Heartbeat> heartbeat_;
  std::vector<ServerLock> held_;
};

}  // namespace

std::unique_ptr<Lease> take_locks(const std::string& root, Connection& db, Observer& observer) {
  auto locks = std::make_unique<Locks>(root, db, observer);
  locks->take();
  return locks;
}

}  // namespace varve::stacks
