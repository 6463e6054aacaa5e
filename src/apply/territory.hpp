#pragma once

// The part of a database that is one history's. On PostgreSQL that is its home schema, and whatever else it
// has made by name; on the other engines it is all of it.

#include <string>
#include <vector>

#include "engine/postgres/contents.hpp"
#include "engine/session/connection.hpp"
#include "history/history.hpp"

namespace varve {

/// Settles which schema holds this history's ledger, for as long as the connection lasts. Throws if none can.
void settle_home_schema(Connection& db, const History& history);

class Territory {
 public:
  /// Throws if anything outside it depends on something inside.
  Territory(Connection& db, const History& history);

  /// Without the ledger's. Those outside the home schema are qualified.
  [[nodiscard]] const std::vector<std::string>& tables() const { return tables_; }
  /// Drops it all, with the ledger.
  void clear();

 private:
  Connection& db_;
  std::vector<postgres::Content> contents_;
  std::vector<std::string> tables_;
  std::vector<std::string> large_objects_;
};

}  // namespace varve
