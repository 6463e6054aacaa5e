#include <utility>

#include "engine/sqlite/render/sqlite.hpp"

namespace varve::sqlite {
namespace {

constexpr LedgerSql kLedgerSql{
    // The limit ends the scan, since these tables are usually the first.
    .existing_tables = R"(
SELECT lower(name) FROM main.sqlite_master WHERE name COLLATE NOCASE IN {0} AND type <> 'trigger' LIMIT 3)",
    .ledger_columns = R"(
SELECT name, "notnull" AND dflt_value IS NULL AND NOT (pk AND upper(type) = 'INTEGER'), 1
FROM pragma_table_info('migrations', {}))",
    .ledger_definition =
        "(id INTEGER PRIMARY KEY AUTOINCREMENT, migration TEXT NOT NULL UNIQUE, "
        "executed_at DATETIME DEFAULT CURRENT_TIMESTAMP)",
    .clears_counters = "DELETE FROM sqlite_sequence",
};

bool stands_alone(Cursor sql) {
  if (!sql.accept("PRAGMA")) return sql.at_any({"VACUUM", "ATTACH", "DETACH"});
  const std::string pragma = sql.qualified_name().name;
  return Cursor(Dialect::sqlite, pragma)
      .at_any({"journal_mode", "synchronous", "wal_checkpoint", "temp_store", "auto_vacuum", "page_size"});
}

class SqliteRules final : public Rules {
 public:
  [[nodiscard]] Table physical_form(const LogicalTable& table) const override {
    return sqlite::physical_form(table);
  }
  [[nodiscard]] Script render(const Changes& changes, Schema schema,
                              RenderOptions /*options*/) const override {
    return sqlite::render(changes, std::move(schema));
  }
  [[nodiscard]] std::string type_sql(const ColumnType& type) const override { return sqlite::type_sql(type); }
  [[nodiscard]] std::string misfit_condition(const AlterColumn& change,
                                             const std::string& value) const override {
    return sqlite::misfit_condition(change, value);
  }
  [[nodiscard]] const LedgerSql& ledger_sql() const override { return kLedgerSql; }
  [[nodiscard]] std::unique_ptr<SplittingRules> splitting_rules() const override {
    return sqlite::splitting_rules();
  }

  [[nodiscard]] bool stores_alike(const ColumnType& a, const ColumnType& b) const override {
    return same_affinity(a, b);
  }
  [[nodiscard]] std::string typed(const std::string& value, const ColumnType& type) const override {
    return type.kind == TypeKind::other ? value : Rules::typed(value, type);
  }

 private:
  [[nodiscard]] Handling handling_of_work(const StatementHead& statement,
                                          bool /*no_transaction*/) const override {
    return stands_alone({Dialect::sqlite, statement.sql}) ? Handling::alone : Handling::transactional;
  }
};

}  // namespace

const Rules& rules() {
  static const SqliteRules kRules;
  return kRules;
}

}  // namespace varve::sqlite
