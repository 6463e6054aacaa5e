#pragma once

// The rows that a history inserts, for telling whether two histories insert the same.

#include <map>
#include <string>
#include <vector>

#include "diff/hints.hpp"
#include "engine/session/connection.hpp"

namespace varve {

/// By table, then by column. A table without rows is left out.
using Rows = std::map<std::string, std::map<std::string, std::vector<std::optional<std::string>>>>;

Rows read_rows(Connection& db, const Schema& schema);

/// One replay: its rows where the two histories part, and at its end.
struct RowsOfReplay {
  Rows at_fork;
  Rows at_end;
};

/// The tables whose rows end up different. A column cannot count if it differed at the fork already, or is
/// filled from the clock or by chance.
std::vector<std::string> tables_with_other_rows(Dialect dialect, const RowsOfReplay& a, const RowsOfReplay& b,
                                                const Schema& schema, const Hints& hints);

}  // namespace varve
