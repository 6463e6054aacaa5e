#pragma once

#include "engine/common/ddl.hpp"
#include "engine/common/rules.hpp"

namespace varve::sqlite {

class SqliteRules final : public Rules {
 public:
  [[nodiscard]] Table physical_form(const LogicalTable& logical) const override;
  [[nodiscard]] bool stores_alike(const ColumnType& a, const ColumnType& b) const override;
  [[nodiscard]] bool changes_in_place(const Object& before, const Object& after) const override;
  [[nodiscard]] Script render(const Changes& changes, Schema schema, RenderOptions options) const override;
  [[nodiscard]] std::string type_sql(const ColumnType& type) const override;
  [[nodiscard]] std::string misfit_condition(const AlterColumn& change,
                                             const std::string& value) const override;
  [[nodiscard]] std::string typed(const std::string& value, const ColumnType& type) const override;
  [[nodiscard]] const LedgerSql& ledger_sql() const override;
  [[nodiscard]] std::string columns_query(const Object& view) const override;
  [[nodiscard]] std::unique_ptr<SplittingRules> splitting_rules() const override;

 private:
  [[nodiscard]] Handling handling_of_work(const StatementHead& statement, bool no_transaction) const override;
};

inline const SqliteRules kRules{};
inline constexpr Ddl kDdl{Dialect::sqlite};

/// A column's definition, with the keys of `table` that are on this column alone.
std::string column_sql(const Table& table, const Column& column);

/// The CREATE TABLE of `table`, under `name`.
std::string table_sql(const Table& table, const std::string& name);

/// Creates the indexes that are not part of the table's own definition.
void create_indexes(Script& script, const Table& table);

/// Drops it and makes it again, with its rows.
void remake_virtual_table(Script& script, const Object& before, const Object& after);

/// The `method` of the index that holds what a `PrimaryKey` cannot: collations, DESC and ON CONFLICT.
inline constexpr std::string_view kIndexOfKey = "PRIMARY KEY";

}  // namespace varve::sqlite
