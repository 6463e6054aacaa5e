#pragma once

// How a file must be run, as far as its words tell.

#include <cstdint>
#include <string_view>

#include "history/history.hpp"
#include "schema/dialect.hpp"

namespace varve {

enum class Handling : std::uint8_t {
  transactional,
  alone,  ///< The engine refuses it in a transaction, or commits around it.
  // The file's own transaction statements, which never reach the engine as written.
  begin,
  commit,
  rollback,
};

Handling handling_of(Dialect dialect, std::string_view statement);

struct Survey {
  /// It needs more than one transaction, so its progress is recorded as it goes. Always so on MySQL.
  bool stepwise = false;
  bool rolls_back = false;    ///< It has a ROLLBACK of its own.
  bool only_creates = true;   ///< All that it does is make tables, indexes and types.
  bool needs_ledger = false;  ///< It uses the table `migrations` without making it first.
};

/// Reads the whole file. Throws for one that no engine would run as its author meant.
Survey survey_of(Dialect dialect, const Migration& file);

}  // namespace varve
