#include "base/text.hpp"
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
    .ledger_sequence = "migrations_id_seq",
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

}  // namespace

std::string PostgresRules::if_missing(const std::string& statement) const {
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

const LedgerSql& PostgresRules::ledger_sql() const { return kLedgerSql; }

std::string PostgresRules::columns_query(const Object& view) const {
  return "SELECT attname, format_type(atttypid, atttypmod) FROM pg_catalog.pg_attribute WHERE attrelid = " +
         kDdl.text(view.identity.substr(name_of(view.kind).size() + 1)) +
         "::regclass AND attnum > 0 ORDER BY attnum";
}

// A new enum value is of no use until it is committed, and validating in the transaction that added the
// constraint would scan under the strong lock. The rest last until their transaction ends.
bool PostgresRules::depends_on_a_commit(const StatementHead& statement) const {
  const Cursor sql(Dialect::postgres, statement.sql);
  const bool sets_locally = sql.at_any({"SELECT set_config", "SELECT pg_catalog . set_config"}) &&
                            lower(statement.sql).ends_with("true)");
  return sets_locally || sql.at_any({"SET LOCAL", "SET TRANSACTION", "SET CONSTRAINTS"}) ||
         (sql.at("ALTER") && sql.reaches({"ADD VALUE", "VALIDATE CONSTRAINT"})) ||
         (sql.at("CREATE") && sql.reaches({"ON COMMIT"}));
}

bool PostgresRules::releases_locks(const StatementHead& statement) const {
  return Cursor(Dialect::postgres, statement.sql).at("DISCARD ALL") ||
         calls_function(statement, "pg_advisory_unlock_all");
}

Handling PostgresRules::handling_of_work(const StatementHead& statement, bool no_transaction) const {
  const bool alone =
      stands_alone({Dialect::postgres, statement.sql}) || (no_transaction && may_commit(statement));
  return alone ? Handling::alone : Handling::transactional;
}

}  // namespace varve::postgres
