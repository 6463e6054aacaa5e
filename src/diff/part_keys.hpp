#pragma once

#include "schema/change.hpp"
#include "schema/dialect.hpp"
#include "schema/part_key.hpp"

namespace varve {

/// Where the engine ignores letter case in names, so do the keys.
struct Keying {
  Dialect dialect;

  [[nodiscard]] PartKey of_table(const std::string& table) const;
  [[nodiscard]] PartKey of(const std::string& table, const Column& column) const;
  [[nodiscard]] PartKey of(const std::string& table, const PrimaryKey& key) const;
  [[nodiscard]] PartKey of(const std::string& table, const Index& index) const;
  [[nodiscard]] PartKey of(const std::string& table, const ForeignKey& key) const;
  [[nodiscard]] PartKey of(const std::string& table, const Check& check) const;
  [[nodiscard]] PartKey of(const Object& object) const;
  [[nodiscard]] PartKeys of_members(const Table& table) const;

  /// The keys as they are after a table's or a column's rename. Any other change leaves them.
  [[nodiscard]] PartKeys after(const Change& rename, const PartKeys& keys) const;

 private:
  [[nodiscard]] std::string table_name(const std::string& table) const;
  [[nodiscard]] PartKey member(const std::string& table, ObjectKind kind, const std::string& name) const;
};

/// Calls `visit` with each of `&Table::columns`, `&Table::indexes` and so on.
void for_each_list(const auto& visit) {
  visit(&Table::columns);
  visit(&Table::indexes);
  visit(&Table::foreign_keys);
  visit(&Table::checks);
}

}  // namespace varve
