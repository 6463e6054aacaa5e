#include "engine/scratch.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <utility>

#include "base/diagnostic.hpp"
#include "base/hash.hpp"
#include "base/printable.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/connect.hpp"
#include "engine/rules/rules.hpp"
#include "engine/session/engine_error.hpp"
#include "engine/session/waiting.hpp"
#include "engine/sqlite/session.hpp"
#include "io/random.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

/// A destructor can neither throw nor reach an observer, yet what is left behind must be told.
template <class Action>
void clean_up(const Target& scratch, Action action) noexcept {
  try {
    action();
  } catch (const std::exception& error) {
    std::fputs(printable(fmt::format("warning: the scratch database {} was left behind: {}\n",
                                     scratch.database, error.what()))
                   .c_str(),
               stderr);
  }
}

[[noreturn]] void refuse(const Target& scratch, std::string_view problem) {
  throw Error(
      {.code = "no-scratch",
       .message = fmt::format("the scratch database {} {}", describe(scratch), problem),
       .hint = "varve empties it after each use, so name a database that is set aside for that alone"});
}

/// SQLite keeps it in memory, and spills what is past its page cache to a file that nobody else can open.
class Private final : public Scratch {
 public:
  // Every table and index takes a page, so small pages keep the image small. Smaller ones slow a replay.
  Private() {
    db_.query("PRAGMA page_size = 1024");
    db_.spare_other_files();
  }

  Connection& connection() override { return db_; }
  std::optional<std::string> image() override {
    const std::string is_mostly_rows = db_.value(
        "SELECT page_count > 4096 + 4 * (SELECT count(*) FROM main.sqlite_master) FROM pragma_page_count");
    return is_mostly_rows == "1" ? std::nullopt : db_.image();
  }
  bool restore(std::string_view image) override { return db_.restore(image); }

 private:
  sqlite::Session db_{{.database = ""}};
};

/// Null where the target cannot be opened, since a rehearsal must work without it.
std::unique_ptr<ServerSession> reach(const std::optional<Target>& target) {
  try {
    return target ? connect_to_database(*target) : nullptr;
  } catch (const Error&) {
    return nullptr;
  }
}

/// Makes the session refuse any statement that reaches outside its database.
void confine(ServerSession& db, const std::string& target_database) {
  db.screen_with([&db, target_database, elsewhere = db.names_outside(target_database),
                  stale = false](std::string_view sql) mutable {
    if (stale) elsewhere.merge(db.names_outside(target_database));
    const StatementHead head = head_of(db.dialect(), sql);
    stale = head.object == "foreign table" || head.verb.is("IMPORT");
    const std::optional<std::string> reach = rules_of(db.dialect()).reach_outside(sql, elsewhere);
    if (!reach) return;
    throw Error({.code = "outside-scratch",
                 .message = fmt::format("this statement reaches outside its database ({}), so it cannot be "
                                        "replayed on the server that holds the real one",
                                        *reach),
                 .hint = "give --scratch-url or VARVE_SCRATCH_URL an empty database on a server of its own"});
  });
}

/// A database that the user lends. A table in it notes what it held, so that what a killed run has left
/// can be told from that.
class Lent final : public Scratch {
 public:
  explicit Lent(Target scratch) : scratch_(std::move(scratch)), db_(connect_to_database(scratch_)) {}

  ~Lent() override {
    if (note_) {
      clean_up(scratch_, [this] {
        db_->roll_back();
        // A session of its own, since a file that failed may have changed this one's settings.
        connect_to_database(scratch_)->return_to(*note_);
      });
    }
    // A server frees a closed session's locks in its own time, which the next user would not wait for.
    db_->unlock(kLock);
  }

  /// Apart from the constructor, so that the database is given back if this fails.
  void open(const std::optional<Target>& target) {
    if (db_->pooled()) refuse(scratch_, "is behind a connection pooler");
    if (db_->is_read_only()) refuse(scratch_, "is on a read-only server");
    const std::unique_ptr<ServerSession> real = reach(target);
    // A server has many addresses, and a proxy can give a database many names.
    const bool same_server = real && real->server_id() == db_->server_id();
    if (same_server && real->database() == db_->database()) refuse(scratch_, "is the target database");
    take_over();
    if (real && !db_->imitate(real->defaults())) {
      refuse(scratch_, fmt::format("cannot have the target's encoding, {}", real->defaults().encoding));
    }
    if (same_server) confine(*db_, real->database());
  }

  Connection& connection() override { return *db_; }

 private:
  static constexpr std::string_view kLock = "varve-scratch";
  /// A killed run's session keeps the lock until its statement ends.
  static constexpr std::chrono::seconds kLongestWait{5};

  void take_over() {
    Observer silent;
    try {
      wait_for_lock("", [this] { return db_->try_lock(kLock); }, kLongestWait, silent);
    } catch (const EngineError&) {
      throw;
    } catch (const Error&) {
      refuse(scratch_, "is in use by another varve");
    }
    if (const std::optional<std::string> loan = db_->find_loan_table(); loan && !was_migrated())
      db_->return_to(db_->value("SELECT note FROM " + *loan));
    if (!db_->is_empty()) refuse(scratch_, "is not empty");
    note_ = db_->note_state();
    const bool keyed = scratch_.dialect == Dialect::mysql;  // The server may require a key.
    db_->query(fmt::format("CREATE TABLE {} {} AS SELECT 1 AS format, {} AS note", kLoanTable,
                           keyed ? "(PRIMARY KEY (format))" : "", quote_text(scratch_.dialect, *note_)));
  }

  /// A rehearsal records no file, so a record means that the database has been put to real use since.
  bool was_migrated() {
    const auto records = db_->try_query("SELECT 1 FROM varve_checksums LIMIT 1");
    return records && !records->empty();
  }

  Target scratch_;
  std::unique_ptr<ServerSession> db_;
  std::optional<std::string> note_;  ///< Set once the database is varve's to empty.
};

/// A database of varve's own. Its maker holds a lock of its name, so one without a holder was abandoned.
class Temporary final : public Scratch {
 public:
  explicit Temporary(Target target) : scratch_(std::move(target)), server_(connect_to_server(scratch_)) {}

  ~Temporary() override {
    db_.reset();
    if (!made_) return;
    clean_up(scratch_, [this] {
      try {
        server_->drop_database(scratch_.database);
      } catch (const EngineError& error) {
        if (!error.is(Failure::Cause::connection_lost)) throw;
        // The session was idle for as long as the rehearsal took.
        connect_to_server(scratch_)->drop_database(scratch_.database);
      }
    });
  }

  /// Apart from the constructor, so that the database is dropped if this fails.
  void open() {
    const Target target = scratch_;
    const std::unique_ptr<ServerSession> real = reach(target);
    if (server_->is_read_only() || (real && real->is_read_only())) decline("the server is read-only");
    if (!contains(std::array{"", "postgres", "template1"}, server_->database())) decline(kOneDatabase);
    const std::optional<Defaults> defaults = real ? std::optional(real->defaults()) : std::nullopt;

    // Behind a pooler no lock lasts, so there the name is not one that `clear_abandoned` takes.
    const std::string prefix =
        fmt::format("varve_scratch_{}_", server_->pooled() ? "pooled" : sha256(host_id()).substr(0, 4));
    if (!server_->pooled()) clear_abandoned(prefix);
    scratch_.database = prefix + random_hex(8);
    server_->try_lock(scratch_.database);
    made_ = true;
    try {
      server_->create_database(scratch_.database, defaults);
    } catch (const EngineError&) {
      made_ = contains(server_->databases(), scratch_.database);
      throw;
    }
    db_ = connect_to_database(scratch_);
    if (db_->database() != scratch_.database) decline(kOneDatabase);
    if (defaults) db_->imitate(*defaults);
    confine(*db_, target.database);
  }

  Connection& connection() override { return *db_; }

 private:
  static constexpr const char* kOneDatabase = "a proxy leads every database's name to the same one";

  [[noreturn]] static void decline(std::string reason) {
    throw Error({.code = "no-scratch", .message = std::move(reason)});
  }

  /// MySQL's locks hold on one node of a cluster only, so each node looks after its own.
  std::string host_id() { return scratch_.dialect == Dialect::mysql ? server_->server_id() : ""; }

  void clear_abandoned(const std::string& prefix) {
    for (const std::string& name : server_->databases()) {
      if (!name.starts_with(prefix) || !server_->try_lock(name)) continue;
      try {
        server_->drop_database(name);
      } catch (const EngineError& error) {
        if (error.is(Failure::Cause::connection_lost)) throw;  // Otherwise it is for a later run.
      }
      server_->unlock(name);
    }
  }

  Target scratch_;
  std::unique_ptr<ServerSession> server_;
  std::unique_ptr<ServerSession> db_;
  bool made_ = false;
};

}  // namespace

std::unique_ptr<Scratch> Scratch::embedded() { return std::make_unique<Private>(); }

std::unique_ptr<Scratch> Scratch::at(const Target& scratch, const std::optional<Target>& target) {
  auto lent = std::make_unique<Lent>(scratch);
  lent->open(target);
  return lent;
}

std::unique_ptr<Scratch> Scratch::beside(const Target& target) {
  if (!capabilities_of(target.dialect).has_server) return embedded();
  auto scratch = std::make_unique<Temporary>(target);
  scratch->open();
  return scratch;
}

}  // namespace varve
