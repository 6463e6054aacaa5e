#include "db/scratch.hpp"

#include <fmt/core.h>
#include <sys/random.h>

#include <cstdio>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "db/confinement.hpp"
#include "db/connect.hpp"
#include "db/sqlite/session.hpp"
#include "io/files.hpp"

namespace varve {
namespace {

std::string unique_name() {
  std::uint64_t bits = 0;
  if (::getrandom(&bits, sizeof bits, 0) < 0) fail_with_errno("draw", "a random name");
  return fmt::format("varve_scratch_{:016x}", bits);
}

/// A destructor can neither throw nor reach an observer, yet what is left behind must be told.
template <class Action>
void clean_up(const Target& scratch, Action action) noexcept {
  try {
    action();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warning: the scratch database %s was left behind: %s\n", scratch.database.c_str(),
                 error.what());
  }
}

[[noreturn]] void refuse(const Target& scratch, std::string_view problem) {
  throw Error(
      {.code = "bad-scratch",
       .message = fmt::format("the scratch database {} {}", describe(scratch), problem),
       .hint = "varve empties it after each use, so name a database that is set aside for that alone"});
}

class InMemory final : public Scratch {
 public:
  // Every table and index takes a page, so small pages keep the image small. Smaller ones slow a replay.
  InMemory() { db_.query("PRAGMA page_size = 1024"); }

  Connection& connection() override { return db_; }
  std::optional<std::string> image() override { return db_.image(); }
  bool restore(std::string_view image) override { return db_.restore(image); }

 private:
  sqlite::Session db_{{.database = ":memory:"}};
};

class SetAside final : public Scratch {
 public:
  SetAside(Target scratch, const std::optional<Target>& target) : scratch_(std::move(scratch)) {
    if (target && is_same_file(*target)) refuse(scratch_, "is the target database");
    db_ = connect(scratch_);
    if (db_->pooled()) refuse(scratch_, "is behind a connection pooler");
    if (target && shares_locks_with(*target)) refuse(scratch_, "is the target database");
    if (!db_->try_lock(kLock)) refuse(scratch_, "is in use by another varve");
    if (!db_->is_empty()) refuse(scratch_, "is not empty");
  }

  ~SetAside() override {
    clean_up(scratch_, [this] {
      db_->roll_back();
      // A session of its own, since the files may have changed this one's settings.
      (scratch_.dialect == Dialect::sqlite ? std::move(db_) : connect(scratch_))->drop_everything();
    });
    // A server frees a closed session's locks in its own time, which the next user would not wait for.
    if (db_) db_->unlock(kLock);
  }

  Connection& connection() override { return *db_; }

 private:
  static constexpr std::string_view kLock = "varve-scratch";

  [[nodiscard]] bool is_same_file(const Target& target) const {
    return scratch_.dialect == Dialect::sqlite && target.dialect == Dialect::sqlite &&
           real_path(scratch_.database) == real_path(target.database);
  }

  /// One server has many addresses, so only the server can tell.
  bool shares_locks_with(const Target& target) {
    if (target.dialect != scratch_.dialect || target.database != scratch_.database) return false;
    if (target.host == scratch_.host && target.port == scratch_.port) return true;
    const std::string probe = unique_name();
    db_->try_lock(probe);
    try {
      return !connect(target)->try_lock(probe);
    } catch (const Error&) {
      return false;  // A rehearsal must work where the target is out of reach.
    }
  }

  Target scratch_;
  std::unique_ptr<Connection> db_;
};

class Temporary final : public Scratch {
 public:
  explicit Temporary(Target target) : scratch_(std::move(target)) {
    scratch_.database = unique_name();
    create_database(scratch_);
  }

  ~Temporary() override {
    db_.reset();
    clean_up(scratch_, [this] { drop_database(scratch_); });
  }

  /// Apart from the constructor, so that the database is dropped if this fails.
  void open(const std::string& target_database) {
    db_ = connect(scratch_);
    std::set<std::string> others{lower(target_database)};
    if (scratch_.dialect == Dialect::mysql) {
      for (const std::string& name : db_->column("SHOW DATABASES")) others.insert(lower(name));
      others.erase("information_schema");
      others.erase(scratch_.database);
    }
    db_->screen_with([dialect = scratch_.dialect, others = std::move(others)](std::string_view sql) {
      const std::optional<std::string> reach = reach_outside(dialect, sql, others);
      if (!reach) return;
      throw Error(
          {.code = "outside-scratch",
           .message = fmt::format("this statement reaches outside its database ({}), so it cannot be "
                                  "replayed on the server that holds the real one",
                                  *reach),
           .hint = "give --scratch-url or VARVE_SCRATCH_URL an empty database on a server of its own"});
    });
  }

  Connection& connection() override { return *db_; }

 private:
  Target scratch_;
  std::unique_ptr<Connection> db_;
};

}  // namespace

std::unique_ptr<Scratch> Scratch::in_memory() { return std::make_unique<InMemory>(); }

std::unique_ptr<Scratch> Scratch::at(const Target& scratch, const std::optional<Target>& target) {
  return std::make_unique<SetAside>(scratch, target);
}

std::unique_ptr<Scratch> Scratch::beside(const Target& target) {
  if (target.dialect == Dialect::sqlite) return in_memory();
  auto scratch = std::make_unique<Temporary>(target);
  scratch->open(target.database);
  return scratch;
}

}  // namespace varve
