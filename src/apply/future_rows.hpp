#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/change.hpp"
#include "schema/dialect.hpp"

namespace varve {

/// A live table's rows as they will stand after changes that have not been made yet, as a query.
class FutureRows {
 public:
  /// The rows as they are.
  FutureRows(Dialect dialect, const Table& live);
  /// None: the table is yet to be created.
  FutureRows(Dialect dialect, std::string name);

  void rename(std::string name) { name_ = std::move(name); }
  void apply(const AddColumn& change);
  void apply(const AlterColumn& change);
  void apply(const FillColumn& change);
  void apply(const RenameColumn& change);
  void apply(const DropColumn& change);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_empty() const { return source_.empty(); }
  /// Whether every row is known to hold NULL there.
  [[nodiscard]] bool only_nulls(std::string_view column) const;
  /// The type that the column has by now, or null.
  [[nodiscard]] const ColumnType* type_of(std::string_view column) const;
  /// A column that this SQL mentions and whose values only the engine's change will tell.
  [[nodiscard]] std::optional<std::string> unknown_in(std::string_view sql) const;
  /// The columns that this SQL mentions, with those that only serve an index traced to their sources.
  [[nodiscard]] std::vector<std::string> visible_in(std::string_view sql) const;

  /// What follows FROM, for a query that uses `sql` and calls the rows `alias`.
  [[nodiscard]] std::string from(std::string_view sql, std::string_view alias) const;

 private:
  struct Value {
    std::string name;
    std::string sql;  ///< Over `source_`.
    ColumnType type;
    bool known = true;
    bool only_nulls = false;
    bool identifies = false;   ///< Part of the primary key, which a person needs to find the row.
    std::string derived_from;  ///< The expression of a column that only serves an index.
  };

  [[nodiscard]] std::vector<std::string> mentioned_in(std::string_view sql) const;
  [[nodiscard]] bool is_as_in_source(const Value& value) const;
  [[nodiscard]] std::string select(const std::vector<std::string>& columns) const;
  /// Makes the columns that `sql` mentions usable by their names. False if one of them is not known.
  bool prepare_for(std::string_view sql);
  void convert(Value& value, const AlterColumn& change) const;

  Dialect dialect_;
  std::string name_;
  std::string source_;       ///< A quoted name or a subquery; empty when there are no rows.
  std::string source_name_;  ///< By which the values' SQL may call it.
  std::vector<Value> values_;
};

}  // namespace varve
