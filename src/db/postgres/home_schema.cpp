#include "db/postgres/home_schema.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "db/common/catalog.hpp"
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

[[noreturn]] void refuse_doubt(const std::string& first, const std::string& later) {
  const std::string from = quote_name(Dialect::postgres, later);
  const std::string to = quote_name(Dialect::postgres, first);
  const std::string moves =
      join(std::vector{"migrations", "varve_checksums", "varve_progress"}, "; ", [&](const char* table) {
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

std::vector<std::string> listed_names(std::string_view setting) {
  std::vector<std::string> names(1);
  bool quoted = false;
  for (std::size_t at = 0; at < setting.size(); ++at) {
    const char next = setting[at];
    if (next == '"') {
      if (!quoted && at > 0 && setting[at - 1] == '"') names.back() += next;
      quoted = !quoted;
    } else if (quoted) {
      names.back() += next;
    } else if (next == ',') {
      names.emplace_back();
    } else if (next != ' ') {
      names.back() += lower({&next, 1});
    }
  }
  return names;
}

std::string require_home_schema(Connection& db) {
  const std::vector<Row> schemas = db.query(kSchemas);
  if (schemas.empty()) refuse_missing_schema(listed_names(db.value("SHOW search_path")).back());
  const auto has_ledger = [](const Row& schema) { return schema[1] == "t"; };
  const auto has_tables = [](const Row& schema) { return schema[2] == "t"; };
  const Row& first = schemas.front();
  const Row* ledger = find_where(schemas, has_ledger);
  if (ledger == nullptr || ledger == &first) return field(first, 0);

  // A history may make the first schema itself, after its ledger went to the next.
  if (has_tables(first) && !has_tables(*ledger)) return field(*ledger, 0);
  // A role's own schema comes first without anybody having asked for that.
  const bool is_named = contains(listed_names(field(first, 3)), field(first, 0));
  if (is_named && !has_tables(first) && has_tables(*ledger)) return field(first, 0);
  refuse_doubt(field(first, 0), field(*ledger, 0));
}

std::optional<std::string> missing_first_schema(Connection& db) {
  const std::vector<Row> rows = db.query(
      "SELECT setting, current_schema() FROM pg_settings WHERE name = 'search_path' AND source = 'client'");
  if (rows.empty()) return std::nullopt;
  std::string first = listed_names(field(rows[0], 0)).front();
  if (first == field(rows[0], 1) || first == "$user" || first == "pg_temp") return std::nullopt;
  return first;
}

void refuse_missing_schema(const std::string& schema) {
  throw Error({.code = "no-schema",
               .message = fmt::format("the search path starts with the schema {}, which does not exist or "
                                      "is closed to this role",
                                      quote_name(Dialect::postgres, schema)),
               .hint = fmt::format("correct the search path, or run `CREATE SCHEMA {}`",
                                   quote_name(Dialect::postgres, schema))});
}

}  // namespace varve::postgres
