#include "stacks/locks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "engine/capabilities/capabilities.hpp"
#include "engine/session/engine_error.hpp"
#include "engine/session/waiting.hpp"
#include "stacks/by_engine.hpp"
#include "stacks/lock_file.hpp"

namespace varve::stacks {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kRuntimeFile = "storage/framework/runtime/migrations.lock";
constexpr std::string_view kSqliteFile = "database/.migration.lock";
constexpr std::chrono::seconds kSqliteFileExpiry = 60s;
/// A lock file outlives a killed `buddy`, so the wait for one needs a limit.
constexpr std::chrono::seconds kFilePatience = 30s;

void wait_for_file(LockFile& file, std::string_view name, Observer& observer,
                   std::chrono::milliseconds patience) {
  const Stopwatch waited;
  const auto try_take = [&] {
    if (file.try_take()) return true;
    if (waited.elapsed() < patience) return false;
    throw Error({.code = "buddy-running",
                 .message = fmt::format("`buddy` has held {} for more than {}", name, describe(patience)),
                 .hint = "wait for `buddy migrate` to end; if none is running, delete that file"});
  };
  wait_for_lock(fmt::format("`buddy`, which holds {}", name), try_take, std::nullopt, observer);
}

/// Keeps a lock file from expiring, until `stop` is requested.
void keep_fresh(const std::stop_token& stop, const LockFile& file) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any timer;
  while (!timer.wait_for(lock, stop, kSqliteFileExpiry / 4, [&] { return stop.stop_requested(); }))
    file.touch();
}

bool ask_about_lock(Connection& db, std::string_view query, std::string_view key) {
  return db.value(fmt::format(fmt::runtime(query), key)) == "1";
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
      for (const std::string_view key : held_) ask_about_lock(db_, by_engine(db_.dialect()).unlock, key);
    } catch (const Error& error) {
      observer_.detail(fmt::format("Stacks' locks end with the session: {}", error.what()));
    }
  }

  void take(Patience patience) {
    wait_for_file(runtime_file_, kRuntimeFile, observer_, patience.value_or(kFilePatience));
    if (!capabilities_of(db_.dialect()).has_server) {
      wait_for_file(sqlite_file_, kSqliteFile, observer_, patience.value_or(kFilePatience));
      heartbeat_ = std::jthread(keep_fresh, std::cref(sqlite_file_));
      return;
    }
    // Behind a pooler a session's lock would outlive this run, and would keep nobody out.
    if (db_.pooled()) return;
    const ByEngine& sql = by_engine(db_.dialect());
    for (const std::string_view key : sql.lock_keys) {
      wait_for_lock(
          "another run of varve or `buddy`", [&] { return ask_about_lock(db_, sql.try_lock, key); }, patience,
          observer_);
      held_.push_back(key);
    }
  }

 private:
  Connection& db_;
  Observer& observer_;
  LockFile runtime_file_;
  LockFile sqlite_file_;
  std::jthread heartbeat_;  ///< After `sqlite_file_`, so that it is stopped first.
  std::vector<std::string_view> held_;
};

}  // namespace

std::unique_ptr<Lease> take_locks(const std::string& root, Connection& db, Observer& observer,
                                  Patience patience) {
  auto locks = std::make_unique<Locks>(root, db, observer);
  locks->take(patience);
  return locks;
}

bool has_lock_files(const std::string& root) {
  return is_file(join_path(root, kRuntimeFile)) || is_file(join_path(root, kSqliteFile));
}

bool try_locks_in_transaction(Connection& db) {
  const ByEngine& sql = by_engine(db.dialect());
  return std::ranges::all_of(sql.lock_keys, [&](std::string_view key) {
    return ask_about_lock(db, sql.try_lock_in_transaction, key);
  });
}

}  // namespace varve::stacks
