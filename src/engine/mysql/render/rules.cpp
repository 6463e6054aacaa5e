#include <fmt/core.h>

#include <utility>

#include "engine/mysql/render/conversion.hpp"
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

class MysqlRules final : public Rules {
 public:
  [[nodiscard]] Table physical_form(const LogicalTable& table) const override {
    return mysql::physical_form(table);
  }
  [[nodiscard]] Script render(const Changes& changes, Schema schema, RenderOptions options) const override {
    return mysql::render(changes, std::move(schema), options);
  }
  [[nodiscard]] std::string type_sql(const ColumnType& type) const override { return mysql::type_sql(type); }
  [[nodiscard]] std::string misfit_condition(const AlterColumn& change,
                                             const std::string& value) const override {
    return mysql::misfit_condition(change, value);
  }
  [[nodiscard]] std::vector<std::string> with_guard(const std::string& statement) const override {
    return mysql::with_guard(statement);
  }
  [[nodiscard]] std::optional<std::string> without_guard(std::string_view statement) const override {
    return mysql::without_guard(statement);
  }
  [[nodiscard]] const LedgerSql& ledger_sql() const override { return kLedgerSql; }
  [[nodiscard]] std::unique_ptr<SplittingRules> splitting_rules() const override {
    return mysql::splitting_rules();
  }
  [[nodiscard]] std::vector<TableFlaw> flaws_of(const Table& table) const override {
    return mysql::flaws_of(table);
  }
  void settle_collations(Schema& merged, const Schema& old, const Schema& wanted) const override {
    mysql::settle_collations(merged, old, wanted);
  }

  // CAST takes few of the types that a column can have.
  [[nodiscard]] std::string typed(const std::string& value, const ColumnType& /*type*/) const override {
    return value;
  }
  // A collation's name starts with its character set.
  [[nodiscard]] std::string collated(const std::string& value, const std::string& collation) const override {
    if (collation.empty()) return value;
    return fmt::format("CONVERT({} USING {}) COLLATE {}", value, collation.substr(0, collation.find('_')),
                       collation);
  }

  [[nodiscard]] bool releases_locks(const StatementHead& statement) const override {
    return calls_function(statement, "release_all_locks");
  }

  [[nodiscard]] std::optional<std::string> reach_outside(
      std::string_view sql, const std::set<std::string>& elsewhere) const override {
    return mysql::reach_outside(sql, elsewhere);
  }

 private:
  [[nodiscard]] Handling handling_of_work(const StatementHead& statement,
                                          bool /*no_transaction*/) const override {
    if (is_compound(Dialect::mysql, statement.sql)) return Handling::alone;
    const Cursor sql(Dialect::mysql, statement.sql);
    if (sql.at("SET TRANSACTION ISOLATION")) return Handling::next_transaction;
    return stands_alone(sql) ? Handling::alone : Handling::transactional;
  }
};

}  // namespace

const Rules& rules() {
  static const MysqlRules kRules;
  return kRules;
}

}  // namespace varve::mysql
