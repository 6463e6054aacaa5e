#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sql/cursor.hpp"

namespace varve {

/// An UPDATE or DELETE of one table, in parts. Every view is into the statement.
struct RowChange {
  QualifiedName table;
  std::string_view table_sql;
  std::string_view alias;             ///< What qualifies the table's columns, as SQL.
  std::string_view head;              ///< All before WHERE.
  std::string_view condition;         ///< Empty if it has none.
  std::string_view tail;              ///< ORDER BY, LIMIT or RETURNING.
  std::vector<std::string> assigned;  ///< The columns that an UPDATE sets.
  bool joins = false;                 ///< By FROM or USING, which may leave rows out.

  /// Whether its words alone show that it reaches every row.
  [[nodiscard]] bool reaches_every_row(Dialect dialect) const;
  /// Whether its condition asks for given values of a column, as a lookup by key does.
  [[nodiscard]] bool picks_rows(Dialect dialect) const;
  /// The statement, for only those of its rows where the SQL holds.
  [[nodiscard]] std::string limited_to(std::string_view range) const;
};

/// Nothing for any other statement, or for one that changes several tables.
std::optional<RowChange> row_change_in(Dialect dialect, std::string_view statement);

/// The names that may be those of tables in a subquery or a join.
std::vector<std::string> tables_read_by(Dialect dialect, std::string_view sql);

/// Whether a subquery or a join in the SQL reads the table.
bool selects_from(Dialect dialect, std::string_view sql, std::string_view table);

}  // namespace varve
