#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/session/connection.hpp"

namespace varve {

/// What makes the same SQL build different things in two databases.
struct Defaults {
  std::string encoding;
  std::string clauses;  ///< Of CREATE DATABASE: the encoding and the collation.
  std::string schema;   ///< PostgreSQL: the one that is there before the first migration.
  std::map<std::string, std::string> settings;
};

/// The table that marks a database as lent to varve for a rehearsal, and notes what it held before.
inline constexpr std::string_view kLoanTable = "varve_scratch";

/// What a session with a server can do beyond one with a file: all that scratch databases need.
class ServerSession : public Connection {
 public:
  /// As the server calls it, which behind a proxy need not be what was asked for.
  virtual std::string database() = 0;
  /// The same for all sessions of one running server, and for no other.
  virtual std::string server_id() = 0;

  /// Those that this account sees; on PostgreSQL, those that it may drop.
  virtual std::vector<std::string> databases() = 0;
  /// Those that may hold an application's tables: none of the engine's own. Sorted.
  virtual std::vector<std::string> user_databases() = 0;
  /// The same for the schemas of this database, where it has any.
  virtual std::vector<std::string> user_schemas() { return {}; }
  /// The names that lead out of this database: on MySQL the other databases in lower case, which include the
  /// target's even if that is missing; on PostgreSQL the foreign tables.
  virtual std::set<std::string> names_outside(const std::string& target_database) = 0;
  /// It is no error if another process has just done the same.
  virtual void create_database(const std::string& name, const std::optional<Defaults>& like) = 0;
  /// Ends the sessions that are in the way, or waits for them.
  virtual void drop_database(const std::string& name) = 0;

  virtual Defaults defaults() = 0;
  /// Gives this database and session as many of another's defaults as can be changed. False if the
  /// encoding differs and cannot.
  virtual bool imitate(const Defaults& defaults) = 0;

  /// Whether the database holds nothing that a history could harm: at most extensions and empty schemas.
  virtual bool is_empty() = 0;
  /// Describes a database that `is_empty`, for `return_to`.
  virtual std::string note_state() = 0;
  /// Drops all that was made since the note, `kLoanTable` last.
  virtual void return_to(const std::string& note) = 0;
  /// The qualified name of `kLoanTable`, if the database has it.
  virtual std::optional<std::string> find_loan_table() = 0;
};

}  // namespace varve
