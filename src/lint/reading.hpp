#pragma once

// What a statement has done, from the catalog before and after it. Where that cannot tell, its words do: an
// empty table shows no DELETE, and a rename looks like a drop and an addition.

#include <string>
#include <string_view>
#include <vector>

#include "schema/change.hpp"
#include "schema/dialect.hpp"

namespace varve {

/// The statement, and those that it holds or calls.
std::vector<std::string> statements_within(Dialect dialect, std::string_view sql, const Schema& schema);

Changes changes_by(Dialect dialect, const std::vector<std::string>& statements, const Schema& before,
                   const Schema& after);

/// Those that lose all of their rows, or of a partition's.
std::vector<std::string> tables_emptied_by(Dialect dialect, std::string_view statement, const Schema& schema);

/// The table whose every row the statement updates, or empty.
std::string table_updated_by(Dialect dialect, std::string_view statement, const Schema& schema);

}  // namespace varve
