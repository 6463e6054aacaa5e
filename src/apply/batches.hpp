#pragma once

// `-- varve:batch ROWS`: one UPDATE or DELETE, run in ranges of its table's primary key.

#include <cstdint>
#include <string>

#include "apply/file_journal.hpp"
#include "sql/row_change.hpp"
#include "sql/splitter.hpp"

namespace varve {

struct BatchedStatement {
  RowChange change;
  std::int64_t rows = 0;  ///< In each range.
};

/// Of a statement with that directive. Throws unless its ranges together do what it would do at once.
BatchedStatement read_batched(Dialect dialect, const SourceStatement& statement);

/// Commits each range with the record of it, and goes on from the last such record. `place` starts each line
/// of progress.
void run_in_batches(const BatchedStatement& statement, Executor& executor, FileJournal& journal,
                    Observer& observer, const std::string& place);

}  // namespace varve
