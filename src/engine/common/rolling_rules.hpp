#pragma once

// What a server needs for a change under which two releases go on working.

#include <optional>
#include <string>
#include <vector>

#include "schema/change.hpp"
#include "schema/dialect.hpp"

namespace varve {

/// A column that is built beside another, to take its place.
struct Twin {
  std::string table;
  Column original;
  Column column;  ///< As it is to be in the end.

  /// Whether it is to take the original's name too. Until then no client knows of it.
  [[nodiscard]] bool is_spare() const;
  [[nodiscard]] AlterColumn forth() const { return {table, original, column}; }
  [[nodiscard]] AlterColumn back() const { return {table, column, original}; }
};

/// A backfill for the rows that the old release writes.
struct Refill : FillColumn {
  /// The columns that it reads, and that only the old release knows. A write to one is that release's.
  std::vector<Column> leaving;
  std::optional<Twin> twin;  ///< If the column is one.
};

/// The work of one trigger, before each row is written.
struct Upkeep {
  std::string name;
  std::vector<Twin> twins;  ///< Whichever of two columns was written is copied to the other.
  std::vector<Refill> fills;
};

class RollingRules {
 public:
  RollingRules() = default;
  RollingRules(const RollingRules&) = delete;
  RollingRules& operator=(const RollingRules&) = delete;
  virtual ~RollingRules() = default;

  /// Whether the column can get its new type with no row being read or written.
  [[nodiscard]] virtual bool retypes_in_place(const Table& table, const AlterColumn& change) const = 0;
  /// Why no trigger can keep the two in step. Empty if one can.
  [[nodiscard]] virtual std::string obstacle_to(const Twin& /*twin*/) const { return ""; }

  /// The SQL `value`, of the old type, ready to be assigned to the new one.
  [[nodiscard]] virtual std::string converted(const AlterColumn& change, const std::string& value) const = 0;
  /// The old column's default, as one of the new column.
  [[nodiscard]] virtual std::string converted_default(const AlterColumn& change) const = 0;
  /// A condition that holds unless two values of the type are the same, down to letter case and NULL.
  [[nodiscard]] virtual std::string differs(const ColumnType& type, const std::string& a,
                                            const std::string& b) const = 0;
  /// A condition that holds unless the `value` is what the column gets when an INSERT leaves it out.
  [[nodiscard]] std::string is_set(const Column& column, const std::string& value) const;

  /// The statements that create the trigger, for a table that has all of its columns.
  [[nodiscard]] virtual std::vector<std::string> create_trigger(const Table& table,
                                                                const Upkeep& upkeep) const = 0;
  /// Those for a view through which the table can be read and written under its new name.
  [[nodiscard]] virtual std::vector<std::string> create_alias(const Table& table,
                                                              const RenameTable& rename) const = 0;

 protected:
  enum class Event : unsigned char { insert, update };
  /// A condition on NEW and OLD that holds where the row is to get the backfill. Empty if it never does.
  [[nodiscard]] std::string is_due(Dialect dialect, const Refill& fill, Event event) const;
  [[nodiscard]] virtual std::string is_not_null(const std::string& value) const {
    return value + " IS NOT NULL";
  }
  [[nodiscard]] virtual std::string default_value(const Column& column) const { return column.default_sql; }
};

/// What a trigger says when it refuses a value.
std::string misfit_message(const AlterColumn& copy);

}  // namespace varve
