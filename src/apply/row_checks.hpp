#pragma once

#include <string>
#include <vector>

#include "schema/change.hpp"
#include "schema/dialect.hpp"

namespace varve {

/// One question about the live rows, whose answer should be none.
struct RowCheck {
  std::string code;
  std::string subject;  ///< `table.column`, or `table (a, b)`.
  std::string fault;    ///< What the rows do wrong: follows "3 rows".
  std::string remedy;
  bool of_new_column = false;  ///< No statement can give these rows a value before the file has run.
  std::string filled_column;   ///< A new column whose backfill may be at fault.
  std::string find;            ///< The query that shows them.
  std::string count;           ///< The query that counts them.
};

struct RowChecks {
  std::vector<RowCheck> checks;
  std::vector<std::string> unjudged;
};

/// Whether existing rows could make the change fail.
bool depends_on_rows(const Change& change);

/// The questions that `changes` raise about `live`, which has yet to go through `earlier` too.
RowChecks plan_row_checks(Dialect dialect, const Schema& live, const Changes& earlier,
                          const Changes& changes);

}  // namespace varve
