#pragma once

// Reading what SHOW CREATE prints, into values that are the same for MySQL and MariaDB.

#include <string>
#include <string_view>
#include <vector>

#include "schema/schema.hpp"

namespace varve::mysql {

struct ParsedTable {
  Table table;
  std::vector<Object> constraints;  ///< Those that a `Table` cannot hold.
};

/// `collation` is the table's own, which the statement may leave out. A column that names only a character
/// set has that for its collation. It never throws.
ParsedTable parse_table(std::string_view statement, std::string_view collation);

/// The default of a column of this type as `Column::default_sql` has it, from the engine's spelling.
std::string portable_default(const ColumnType& type, std::string_view sql);

/// The SQL without version comments, `_utf8mb4` before its strings, and `database` before its names.
std::string portable(std::string_view sql, std::string_view database = {});

/// Takes the statement that creates a view, trigger, routine or event apart, into `definition` and `role`.
void read_definer(std::string_view statement, Object& object);
/// Puts the two together again.
std::string with_definer(const Object& object);

}  // namespace varve::mysql
