#include <fmt/core.h>

#include "engine/mysql/render/mysql.hpp"

namespace varve::mysql {
namespace {

constexpr LedgerSql kLedgerSql{
    .existing_tables = R"(
SELECT table_name FROM information_schema.tables WHERE table_name IN {0} AND table_schema = {1})",
    .ledger_columns = R"(
SELECT column_name, is_nullable = 'NO' AND column_default IS NULL AND extra = '', character_maximum_length >= 191
FROM information_schema.columns WHERE table_schema = {} AND table_name = 'migrations')",
    .ledger_definition =
        "(id INT AUTO_INCREMENT PRIMARY KEY, migration VARCHAR(255) NOT NULL UNIQUE, "
        "executed_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4",
    .table_options = " ENGINE=InnoDB",
    .key_type = "VARBINARY(300)",
    .note_type = "LONGBLOB",
    .binary = true,
};

/// Most statements commit, or may, so it is the others that are listed.
bool stands_alone(const Cursor& sql) {
  if (sql.at("SET")) {
    return sql.at_any({"SET PASSWORD", "SET STATEMENT", "SET DEFAULT ROLE"}) ||
           sql.reaches({"autocommit =", "TRANSACTION", "sql_log_bin =", "gtid_purged ="});
  }
  return !sql.at_any({"INSERT", "UPDATE", "DELETE", "REPLACE", "SELECT", "WITH", "(", "DO", "SHOW", "USE",
                      "LOAD DATA", "SAVEPOINT", "RELEASE", "ROLLBACK", "PREPARE", "DEALLOCATE",
                      "DROP PREPARE", "CREATE TEMPORARY", "DROP TEMPORARY"});
}

}  // namespace

const LedgerSql& MysqlRules::ledger_sql() const { return kLedgerSql; }

std::string MysqlRules::columns_query(const Object& view) const {
  return "SELECT column_name, column_type FROM information_schema.columns WHERE table_schema = DATABASE() "
         "AND table_name = " +
         kDdl.text(view.name) + " ORDER BY ordinal_position";
}

// CAST takes few of the types that a column can have.
std::string MysqlRules::typed(const std::string& value, const ColumnType& /*type*/) const { return value; }

// A collation's name starts with its character set.
std::string MysqlRules::collated(const std::string& value, const std::string& collation) const {
  if (collation.empty()) return value;
  return fmt::format("CONVERT({} USING {}) COLLATE {}", value, collation.substr(0, collation.find('_')),
                     collation);
}

bool MysqlRules::releases_locks(const StatementHead& statement) const {
  return calls_function(statement, "release_all_locks");
}

Handling MysqlRules::handling_of_work(const StatementHead& statement, bool /*no_transaction*/) const {
  if (is_compound(Dialect::mysql, statement.sql)) return Handling::alone;
  const Cursor sql(Dialect::mysql, statement.sql);
  if (sql.at("SET TRANSACTION ISOLATION")) return Handling::next_transaction;
  return stands_alone(sql) ? Handling::alone : Handling::transactional;
}

// MySQL has no ADD ... IF NOT EXISTS. Instead, a guard prepares an ALTER TABLE only if the catalog lacks the
// first thing that it adds. Migration files hold these guards, so their form must stay readable.
std::vector<std::string> MysqlRules::with_guard(const std::string& statement) const {
  const Effects effects = effects_of(Dialect::mysql, statement);
  if (!effects.alters_table() || effects.changes.front().verb != Effect::Verb::create) return {statement};
  const Effect& first = effects.changes.front();
  std::string_view place = "table_constraints WHERE constraint_name";
  if (first.kind == Effect::Kind::column) place = "columns WHERE column_name";
  if (first.kind == Effect::Kind::index) place = "statistics WHERE index_name";
  return {fmt::format("SET @varve_addition = IF(EXISTS (\n  SELECT 1 FROM information_schema.{} = {}\n"
                      "    AND table_name = {} AND table_schema = DATABASE()\n), 'DO 0', {})",
                      place, kDdl.text(first.name), kDdl.text(effects.table), kDdl.text(statement)),
          "PREPARE varve_addition FROM @varve_addition", "EXECUTE varve_addition"};
}

std::optional<std::string> MysqlRules::without_guard(std::string_view statement) const {
  const Cursor cursor(Dialect::mysql, statement);
  if (cursor.at_any({"PREPARE varve_addition", "EXECUTE varve_addition"})) return "";
  if (!cursor.at("SET @ varve_addition = IF (")) return std::nullopt;
  const std::vector<Token> tokens = tokenize(Dialect::mysql, statement);
  return value_of(Dialect::mysql, tokens[tokens.size() - 2]);
}

}  // namespace varve::mysql
