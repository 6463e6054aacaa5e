#pragma once

// The pieces of DDL that read the same in every dialect, but for quoting.

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "schema/change.hpp"
#include "schema/dialect.hpp"

namespace varve {

/// The words that are not empty, with spaces between them.
std::string phrase(std::initializer_list<std::string_view> words);
/// The keyword and the value, or nothing when the value is empty.
std::string clause(std::string_view keyword, std::string_view value);
/// The SQL in parentheses, or nothing when it is empty.
std::string enclosed(std::string_view sql);
std::string_view when(bool condition, std::string_view sql);

struct Ddl {
  Dialect dialect;
  std::string_view schema;  ///< Of the tables that it is given, as in `Table::schema`.

  [[nodiscard]] std::string name(std::string_view bare) const;
  /// From `Table::name`.
  [[nodiscard]] std::string table_name(std::string_view table) const;
  /// An index or a sequence, which is in its table's schema.
  [[nodiscard]] std::string in_schema(std::string_view bare) const;
  /// In parentheses.
  [[nodiscard]] std::string names(const std::vector<std::string>& bare) const;
  [[nodiscard]] std::string text(std::string_view value) const;
  [[nodiscard]] std::string texts(const std::vector<std::string>& values) const;

  [[nodiscard]] std::string parts(const Index& index) const;
  [[nodiscard]] std::string references(const ForeignKey& key) const;
  [[nodiscard]] std::string constraint(const PrimaryKey& key) const;
  [[nodiscard]] std::string constraint(const ForeignKey& key) const;
  [[nodiscard]] std::string constraint(const Check& check) const;
  [[nodiscard]] std::string constraint(const Index& unique) const;

  [[nodiscard]] std::string create_table(std::string_view table, const std::vector<std::string>& members,
                                         std::string_view options) const;
  [[nodiscard]] std::string create_index(std::string_view table, const Index& index,
                                         bool concurrently = false) const;
  [[nodiscard]] std::string alter_table(std::string_view table, std::string_view action) const;
  [[nodiscard]] std::string rename_table(const RenameTable& change) const;
  [[nodiscard]] std::string rename_column(const RenameColumn& change) const;
  /// Gives the rows in which the column is NULL the value of the SQL.
  [[nodiscard]] std::string backfill(std::string_view table, std::string_view column,
                                     std::string_view sql) const;

  /// The SQL `value` with an enum's renamed values replaced.
  [[nodiscard]] std::string renamed(const AlterColumn& change, const std::string& value) const;
  /// The values that an enum's rows may hold before the change, in parentheses.
  [[nodiscard]] std::string accepted_values(const AlterColumn& change) const;
};

/// Whether some value of the column, with its renamed values, may not be one of its new type.
bool may_misfit(const AlterColumn& change);

/// The check that proves a column free of NULL, while it is made required without blocking writers.
Check not_null_check(Dialect dialect, const std::string& table, const std::string& column);

/// How a column stores values, where its type is only a preference.
enum class Affinity : std::uint8_t { integer, text, none, real, numeric };
Affinity affinity_of(const ColumnType& type);

/// The PARTITION BY clause among a table's options, if there is one.
std::string_view partitioning_in(Dialect dialect, std::string_view options);

bool is_textual(const ColumnType& type);
bool is_numeric(const ColumnType& type);

/// Regular expressions for text that a number gives back, but for zeros that end a fraction: not `007`, `+1`
/// or `1e3`. What they match fits a DECIMAL(65,30).
inline constexpr std::string_view kWholeNumberPattern = "(0|-?[1-9][0-9]{0,34})";
inline constexpr std::string_view kNumberPattern = "(0|-?[1-9][0-9]{0,34}|-0(?=[.]0*[1-9]))([.][0-9]{1,30})?";

/// A condition that holds where the exact SQL `number` is no value of the integer or decimal type.
std::string misfit_number(const ColumnType& type, const std::string& number);

}  // namespace varve
