#include "engine/sqlite/render/sqlite.hpp"

namespace varve::sqlite {
namespace {

constexpr LedgerSql kLedgerSql{
    // The limit ends the scan, since these tables are usually the first.
    .existing_tables = R"(
SELECT lower(name) FROM main.sqlite_master WHERE name COLLATE NOCASE IN {0} AND type <> 'trigger' LIMIT 4)",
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

}  // namespace

const LedgerSql& SqliteRules::ledger_sql() const { return kLedgerSql; }

std::string SqliteRules::columns_query(const Object& view) const {
  return "SELECT name, type FROM pragma_table_info(" + kDdl.text(view.name) + ")";
}

std::string SqliteRules::typed(const std::string& value, const ColumnType& type) const {
  return type.kind == TypeKind::other ? value : Rules::typed(value, type);
}

Handling SqliteRules::handling_of_work(const StatementHead& statement, bool /*no_transaction*/) const {
  return stands_alone({Dialect::sqlite, statement.sql}) ? Handling::alone : Handling::transactional;
}

}  // namespace varve::sqlite
