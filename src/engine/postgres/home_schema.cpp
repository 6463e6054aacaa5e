// Which schema of a database is varve's: the first of the search path.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/postgres/settings.hpp"
#include "engine/session/catalog.hpp"
#include "sql/quote.hpp"

namespace varve::postgres {
namespace {

/// For each schema of the search path that exists: its name, whether it has a ledger, whether it has
/// any other relation, and the path as it is written.
constexpr std::string_view kSchemas = R"(
SELECT nspname, EXISTS (SELECT FROM pg_class WHERE relname = 'migrations' AND relnamespace = n.oid),
       CASE WHEN cardinality(current_schemas(false)) > 1 THEN EXISTS (
         SELECT FROM pg_class WHERE relnamespace = n.oid AND relkind IN ('r', 'p', 'v', 'm', 'f')
           AND relname <> 'migrations' AND relname !~ '^varve_'
           AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = pg_class.oid AND deptype = 'e')) END,
       current_setting('search_path')
FROM unnest(current_schemas(false)) WITH ORDINALITY AS path (name, place) JOIN pg_namespace n ON nspname = name
ORDER BY place)";

constexpr std::string_view kPathOfTheClient =
    "SELECT setting FROM pg_settings WHERE name = 'search_path' AND source = 'client'";

[[noreturn]] void refuse_missing(const std::string& schema) {
  throw Error({.code = "no-schema",
               .message = fmt::format("the search path starts with the schema {}, which does not exist or "
                                      "is closed to this role",
                                      quote_name(Dialect::postgres, schema)),
               .hint = fmt::format("correct the search path, or run `CREATE SCHEMA {}`",
                                   quote_name(Dialect::postgres, schema))});
}

[[noreturn]] void refuse_doubt(const std::string& first, const std::string& later) {
  const std::string from = quote_name(Dialect::postgres, later);
  const std::string to = quote_name(Dialect::postgres, first);
  const std::string moves =
      join(std::vector{"migrations", "varve_checksums", "varve_headers", "varve_progress"}, "; ",
           [&](const char* table) {
             return fmt::format("ALTER TABLE IF EXISTS {}.{} SET SCHEMA {}", from, table, to);
           });
  throw Error(
      {.code = "ambiguous-ledger",
       .message = fmt::format("the search path starts with the schema {}, which has no ledger, and {} "
                              "has one that may or may not be about it",
                              to, from),
       .hint = fmt::format("put only the schema that is meant on the search path; or, if that ledger "
                           "is about {}, run `{}`",
                           to, moves)});
}

}  // namespace

bool Session::turn_to_schema(const std::string& schema) {
  if (proxied_ || in_transaction()) return false;
  query("SET search_path = " + quote_name(Dialect::postgres, schema));
  asked_schema_ = schema;
  home_schema_.clear();
  return true;
}

std::string Session::find_home_schema(const std::function<bool(const std::string&)>& is_made) {
  const std::vector<Row> schemas = query(kSchemas);
  if (schemas.empty()) refuse_missing(listed_names(value("SHOW search_path")).back());
  const auto has_ledger = [](const Row& schema) { return schema[1] == "t"; };
  const auto has_tables = [](const Row& schema) { return schema[2] == "t"; };
  const std::string& first = field(schemas.front(), 0);

  // PostgreSQL passes over a schema that is missing, which is rarely what a client that names one wants.
  const bool is_default = listed_names(field(schemas.front(), 3)) == listed_names(R"("$user", public)");
  const std::string asked =
      is_default || !asked_schema_.empty() ? asked_schema_ : listed_names(value(kPathOfTheClient)).front();
  if (!contains(std::array{"", "$user", "pg_temp"}, asked) && asked != first && !is_made(asked))
    refuse_missing(asked);

  const Row* ledger = find_where(schemas, has_ledger);
  if (ledger == nullptr || ledger == &schemas.front()) return first;
  if ((has_tables(schemas.front()) && !has_tables(*ledger)) || is_made(first)) return field(*ledger, 0);
  if (asked == first && !has_tables(schemas.front()) && has_tables(*ledger)) return first;
  refuse_doubt(first, field(*ledger, 0));
}

}  // namespace varve::postgres
