#pragma once

// A first pass over a migration, before any of it runs: how it must be run, and whether it can be.

#include <cstdint>
#include <map>
#include <string>

#include "history/history.hpp"
#include "schema/dialect.hpp"

namespace varve {

struct Survey {
  /// It needs more than one transaction, so its progress is recorded as it goes. Always so on MySQL.
  bool stepwise = false;
  bool no_transaction = false;  ///< It asks for each statement to be run by itself.
  bool rolls_back = false;      ///< It has a ROLLBACK of its own.
  bool only_creates = true;     ///< All that it does is make tables, indexes and types.
  bool needs_ledger = false;    ///< It counts on the ledger's being there.
  bool unwritten = false;       ///< It is still as `varve new` left it.
  /// The first line that replaces or restores a table of a ledger, by the schema that it names, if any.
  std::map<std::string, std::uint32_t> overwrites_ledger;
};

/// Reads the whole file. Throws for one that no engine would run as its author meant.
Survey survey_of(Dialect dialect, const Migration& file);

/// Throws if the file would overwrite the ledger in `home_schema`, as a dump of a migrated database does.
void require_ledger_spared(const Migration& file, const Survey& survey, const std::string& home_schema);

/// Throws for a file that is `unwritten`: once it was recorded, what is then written in it would never run.
void require_written(const Migration& file, const Survey& survey);

}  // namespace varve
