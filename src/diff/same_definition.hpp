#pragma once

// Whether a live definition is the one that a file expects, whichever version or flavour of the engine
// printed each of them.

#include <string_view>

#include "schema/change.hpp"
#include "schema/dialect.hpp"
#include "schema/expectation.hpp"

namespace varve {

/// Stands in a live definition for SQL that cannot be known yet, and matches any.
inline constexpr std::string_view kAnySql = "?";

/// Whatever they are called. For columns, see `ColumnComparison`.
bool same_definition(Dialect dialect, const Definition& expected, const Definition& found);

/// MariaDB keeps a check in the column that declares it, where MySQL moves it to the table.
bool is_check_of(Dialect dialect, const Column& column, const Check& check);

/// Accepts a live column if each property that the file would overwrite is as expected, or is already what
/// the file makes it.
struct ColumnComparison {
  Dialect dialect;
  const Table& table;  ///< The live one.
  const Column& expected;
  const AlterColumn* alteration;  ///< Null if the file does not alter the column.
  bool partway;                   ///< The file's earlier statements may have left it in a passing form.

  [[nodiscard]] bool accepts(const Column& found, Impact impact) const;
  [[nodiscard]] bool accepts_type(const Column& found) const;

 private:
  [[nodiscard]] bool accepts_collation(const Column& found) const;
  [[nodiscard]] bool accepts_default(const Column& found) const;
  [[nodiscard]] bool accepts_the_rest(const Column& found, Impact impact) const;
  [[nodiscard]] const Column& outcome() const { return alteration != nullptr ? alteration->after : expected; }
  [[nodiscard]] bool is_in_passing() const { return partway && alteration != nullptr; }
};

}  // namespace varve
