#include <utility>

#include "base/text.hpp"
#include "engine/postgres/render/conversion.hpp"
#include "engine/postgres/render/postgres.hpp"

namespace varve::postgres {
namespace {

constexpr LedgerSql kLedgerSql{
    .existing_tables = R"(
SELECT relname FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
WHERE relname IN {0} AND nspname = {1})",
    .ledger_columns = R"(
SELECT attname, (attnotnull AND NOT atthasdef AND attidentity = '')::int,
       (typcategory = 'S' AND (atttypmod < 0 OR atttypmod - 4 >= 191))::int
FROM pg_catalog.pg_attribute JOIN pg_catalog.pg_type t ON t.oid = atttypid
WHERE attrelid = format('%I.migrations', {})::regclass AND attnum > 0 AND NOT attisdropped)",
    .ledger_definition =
        "(id SERIAL PRIMARY KEY, migration VARCHAR(255) NOT NULL UNIQUE, "
        "executed_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP)",
    .has_replace = false,
};

bool stands_alone(Cursor sql) {
  if (sql.accept("REINDEX")) {
    const std::string options = upper(sql.parenthesized().value_or(""));
    return options.find("CONCURRENTLY") != std::string::npos || sql.reaches({"CONCURRENTLY"}) ||
           sql.at_any({"DATABASE", "SCHEMA", "SYSTEM"});
  }
  if (sql.at("ALTER TABLE")) return sql.reaches({"CONCURRENTLY"});
  if (sql.at("CLUSTER")) return !sql.reaches({"USING"});
  return sql.at_any({"CREATE INDEX CONCURRENTLY", "CREATE UNIQUE INDEX CONCURRENTLY",
                     "DROP INDEX CONCURRENTLY", "VACUUM", "ALTER SYSTEM", "CREATE DATABASE", "DROP DATABASE",
                     "CREATE TABLESPACE", "DROP TABLESPACE", "CREATE SUBSCRIPTION", "DROP SUBSCRIPTION"});
}

bool may_commit(const StatementHead& statement) {
  if (!statement.verb.is("DO") && !statement.verb.is("CALL")) return false;
  const std::string text = lower(statement.sql);
  const auto has = [&](const char* word) { return text.find(word) != std::string::npos; };
  return has("commit") || has("rollback") || has("call");
}

class PostgresRules final : public Rules {
 public:
  [[nodiscard]] Table physical_form(const LogicalTable& table) const override {
    return postgres::physical_form(table);
  }
  [[nodiscard]] Script render(const Changes& changes, Schema schema, RenderOptions options) const override {
    return postgres::render(changes, std::move(schema), options);
  }
  [[nodiscard]] std::string type_sql(const ColumnType& type) const override {
    return postgres::type_sql(type);
  }
  [[nodiscard]] std::string misfit_condition(const AlterColumn& change,
                                             const std::string& value) const override {
    return postgres::misfit_condition(change, value);
  }
  [[nodiscard]] std::string if_missing(const std::string& statement) const override {
    const Effects effects = effects_of(Dialect::postgres, statement);
    if (!effects.alters_table() || effects.changes.front().verb != Effect::Verb::create)
      return Rules::if_missing(statement);
    const Effect& addition = effects.changes.front();
    const auto start = static_cast<std::size_t>(addition.sql.data() - statement.data());
    if (addition.kind == Effect::Kind::column)
      return std::string(statement).insert(start + std::string_view("ADD COLUMN ").size(), "IF NOT EXISTS ");
    // There is no ADD CONSTRAINT IF NOT EXISTS, but replacing the constraint has the same result.
    return std::string(statement).insert(start,
                                         "DROP CONSTRAINT IF EXISTS " + kDdl.name(addition.name) + ",\n  ");
  }
  [[nodiscard]] const LedgerSql& ledger_sql() const override { return kLedgerSql; }
  [[nodiscard]] std::unique_ptr<SplittingRules> splitting_rules() const override {
    return postgres::splitting_rules();
  }

  // A new enum value is of no use until it is committed, and validating in the transaction that added the
  // constraint would scan under the strong lock. The rest last until their transaction ends.
  [[nodiscard]] bool depends_on_a_commit(const StatementHead& statement) const override {
    const Cursor sql(Dialect::postgres, statement.sql);
    const bool sets_locally = sql.at_any({"SELECT set_config", "SELECT pg_catalog . set_config"}) &&
                              lower(statement.sql).ends_with("true)");
    return sets_locally || sql.at_any({"SET LOCAL", "SET TRANSACTION", "SET CONSTRAINTS"}) ||
           (sql.at("ALTER") && sql.reaches({"ADD VALUE", "VALIDATE CONSTRAINT"})) ||
           (sql.at("CREATE") && sql.reaches({"ON COMMIT"}));
  }

  [[nodiscard]] bool releases_locks(const StatementHead& statement) const override {
    return Cursor(Dialect::postgres, statement.sql).at("DISCARD ALL") ||
           calls_function(statement, "pg_advisory_unlock_all");
  }

  [[nodiscard]] std::optional<std::string> reach_outside(
      std::string_view sql, const std::set<std::string>& elsewhere) const override {
    return postgres::reach_outside(sql, elsewhere);
  }

 private:
  [[nodiscard]] Handling handling_of_work(const StatementHead& statement,
                                          bool no_transaction) const override {
    const bool alone =
        stands_alone({Dialect::postgres, statement.sql}) || (no_transaction && may_commit(statement));
    return alone ? Handling::alone : Handling::transactional;
  }
};

}  // namespace

const Rules& rules() {
  static const PostgresRules kRules;
  return kRules;
}

}  // namespace varve::postgres
