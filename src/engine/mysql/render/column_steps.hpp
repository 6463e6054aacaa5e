#pragma once

// What must happen to a column's rows before the ALTER that gives the column its final definition.

#include <string>
#include <vector>

#include "engine/common/script.hpp"
#include "schema/change.hpp"

namespace varve::mysql {

/// Adds the statements that guard, convert, rename and fill the values. Returns the clauses that the final
/// ALTER needs: a guard stands until the very statement that converts, so that no row can slip in between.
/// A column that a backfill reads gets its new type here.
std::vector<std::string> prepare_column(Script& script, const Schema& schema, const AlterColumn& change,
                                        bool is_read);

}  // namespace varve::mysql
