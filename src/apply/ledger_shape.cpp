#include "apply/ledger_shape.hpp"

#include <fmt/core.h>

#include "apply/ledger.hpp"
#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "engine/session/catalog.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

// Each gives a column's name, whether an INSERT must give it a value, and whether it holds any file's name.

constexpr std::string_view kOnSqlite = R"(
SELECT name, "notnull" AND dflt_value IS NULL AND NOT (pk AND upper(type) = 'INTEGER'), 1
FROM pragma_table_info('migrations', {}))";

constexpr std::string_view kOnPostgres = R"(
SELECT attname, (attnotnull AND NOT atthasdef AND attidentity = '')::int,
       (typcategory = 'S' AND (atttypmod < 0 OR atttypmod - 4 >= 191))::int
FROM pg_catalog.pg_attribute JOIN pg_catalog.pg_type t ON t.oid = atttypid
WHERE attrelid = format('%I.migrations', {})::regclass AND attnum > 0 AND NOT attisdropped)";

constexpr std::string_view kOnMysql = R"(
SELECT column_name, is_nullable = 'NO' AND column_default IS NULL AND extra = '', character_maximum_length >= 191
FROM information_schema.columns WHERE table_schema = {} AND table_name = 'migrations')";

std::string_view columns_query(Dialect dialect) {
  if (dialect == Dialect::sqlite) return kOnSqlite;
  return dialect == Dialect::postgres ? kOnPostgres : kOnMysql;
}

/// Empty if there is none.
std::string flaw_in(const std::vector<Row>& columns) {
  bool has_id = false;
  bool has_name = false;
  for (const Row& column : columns) {
    const std::string name = lower(field(column, 0));
    has_id = has_id || name == "id";
    has_name = has_name || name == "migration";
    if (name == "migration" && field(column, 2) != "1")
      return "its column `migration` cannot hold every name";
    if (name != "migration" && field(column, 1) == "1")
      return fmt::format("it requires a value for `{}`", field(column, 0));
  }
  return has_id && has_name ? "" : fmt::format("it has no column `{}`", has_name ? "id" : "migration");
}

}  // namespace

void require_ledger_shape(Connection& db, const std::string& schema) {
  const std::string flaw = flaw_in(
      db.query(fmt::format(fmt::runtime(columns_query(db.dialect())), quote_text(db.dialect(), schema))));
  if (flaw.empty()) return;
  throw Error({.code = "foreign-ledger",
               .message = fmt::format("the table `{}` is another tool's: {}", kLedger, flaw),
               .hint =
                   "check that this is the database that you meant; if that tool is no longer used on it, "
                   "run `ALTER TABLE migrations RENAME TO old_migrations`"});
}

}  // namespace varve
