// The members of `Session` that make, copy and empty whole databases.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/postgres/contents.hpp"
#include "engine/postgres/session.hpp"
#include "engine/session/catalog.hpp"
#include "engine/session/engine_error.hpp"
#include "sql/quote.hpp"

namespace varve::postgres {
namespace {

/// Of the database `{}`. The columns differ between versions, which reading the row as JSON allows for.
constexpr std::string_view kClauses = R"(
SELECT concat_ws(' ', format('ENCODING %L LC_COLLATE %L LC_CTYPE %L', pg_encoding_to_char(encoding), datcollate, datctype),
  CASE j ->> 'datlocprovider'
    WHEN 'c' THEN 'LOCALE_PROVIDER libc'
    WHEN 'b' THEN format('LOCALE_PROVIDER builtin BUILTIN_LOCALE %L', j ->> 'datlocale')
    WHEN 'i' THEN format('LOCALE_PROVIDER icu ICU_LOCALE %L', coalesce(j ->> 'datlocale', j ->> 'daticulocale')) END,
  'ICU_RULES ' || quote_literal(j ->> 'daticurules'))
FROM pg_database d, to_jsonb(d) AS j WHERE datname = {})";

/// What is set for this database, and what gives a literal its meaning wherever it is set. Limits and
/// privileges change nothing that is built, and would only stop a replay.
constexpr std::string_view kSettings = R"(
SELECT name, current_setting(name) FROM (
  SELECT split_part(unnest(setconfig), '=', 1) FROM pg_db_role_setting
  WHERE setdatabase = (SELECT oid FROM pg_database WHERE datname = current_database())
    AND setrole IN (0, (SELECT oid FROM pg_roles WHERE rolname = session_user))
  UNION VALUES ('search_path'), ('TimeZone'), ('DateStyle'), ('IntervalStyle')) AS settings (name)
WHERE name !~ '_timeout$|_read_only$|^client_encoding$'
  AND (name LIKE '%.%' OR name IN (SELECT name FROM pg_settings WHERE context = 'user')))";

/// Where the ledger is further down the search path, the history may have made the first schema itself.
constexpr std::string_view kSchemaBeforeHistory = R"(
SELECT current_schema() WHERE NOT EXISTS (
  SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE c.oid = to_regclass('migrations') AND nspname <> current_schema()))";

std::string label_of(const Content& content) { return content.kind + " " + content.identity; }

}  // namespace

std::string Session::database() { return value("SELECT current_database()"); }

std::string Session::server_id() {
  return value("SELECT extract(epoch FROM pg_postmaster_start_time()) || ' ' || current_setting('port')");
}

bool Session::is_read_only() { return value("SHOW transaction_read_only") == "on"; }

std::vector<std::string> Session::databases() {
  return column("SELECT datname FROM pg_database WHERE pg_has_role(datdba, 'USAGE')");
}

std::vector<std::string> Session::user_databases() {
  return column(
      "SELECT datname FROM pg_database WHERE datallowconn AND NOT datistemplate AND datname <> 'postgres' "
      "ORDER BY 1");
}

std::vector<std::string> Session::user_schemas() {
  return column(
      "SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema' ORDER BY "
      "1");
}

std::set<std::string> Session::names_outside(const std::string& /*target_database*/) {
  const std::vector<std::string> names =
      column("SELECT relname FROM pg_catalog.pg_class WHERE relkind = 'f'");
  return {names.begin(), names.end()};
}

void Session::create_database(const std::string& name, const std::optional<Defaults>& like) {
  // Only template0 may be copied with another encoding or collation.
  const bool is_usual = !like || like->clauses == value(fmt::format(kClauses, "'template1'"));
  try {
    query(fmt::format("CREATE DATABASE {} {}", quote_name(Dialect::postgres, name),
                      is_usual ? "" : "TEMPLATE template0 " + like->clauses));
  } catch (const EngineError& error) {
    const bool exists_now = error.failure().state == "42P04" || error.failure().state == "23505";
    if (!exists_now) throw;
  }
}

void Session::drop_database(const std::string& name) {
  query(fmt::format("DROP DATABASE IF EXISTS {} WITH (FORCE)", quote_name(Dialect::postgres, name)));
}

Defaults Session::defaults() {
  Defaults defaults{.encoding = value("SHOW server_encoding"),
                    .clauses = value(fmt::format(kClauses, "current_database()")),
                    .schema = value(kSchemaBeforeHistory)};
  for (const Row& row : query(kSettings)) defaults.settings[field(row, 0)] = field(row, 1);
  return defaults;
}

bool Session::imitate(const Defaults& defaults) {
  for (const auto& [name, setting] : defaults.settings) {
    try {
      pin(name, setting);
    } catch (const EngineError& error) {
      // Another server may lack the setting, or what it names.
      if (!error.is(Failure::Cause::statement)) throw;
    }
  }
  const std::string schema = quote_name(Dialect::postgres, defaults.schema);
  if (!defaults.schema.empty() &&
      value(fmt::format("SELECT to_regnamespace({})", quote_text(Dialect::postgres, schema))).empty()) {
    query("CREATE SCHEMA " + schema);
  }
  return value("SHOW server_encoding") == defaults.encoding;
}

bool Session::is_empty() {
  return std::ranges::all_of(list_contents(*this), [](const Content& each) {
    return each.kind == "extension" || each.kind == "schema";
  });
}

std::string Session::note_state() { return join(list_contents(*this), "\n", label_of); }

void Session::return_to(const std::string& note) {
  const std::vector<std::string_view> kept = split(note, '\n');
  std::vector<Content> added = list_contents(*this);
  std::erase_if(added, [&](const Content& each) { return contains(kept, label_of(each)); });
  std::ranges::stable_partition(added, [](const Content& each) { return each.name != kLoanTable; });
  drop(*this, added);
}

std::optional<std::string> Session::find_loan_table() {
  std::string table = value(fmt::format(
      "SELECT format('%s.%I', relnamespace::regnamespace, relname) FROM pg_class WHERE relname = '{}'",
      kLoanTable));
  if (table.empty()) return std::nullopt;
  return table;
}

}  // namespace varve::postgres
