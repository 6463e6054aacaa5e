// The members of `Session` that make, copy and empty whole databases.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "engine/mysql/render/mysql.hpp"
#include "engine/mysql/session.hpp"
#include "engine/session/catalog.hpp"
#include "sql/quote.hpp"

namespace varve::mysql {
namespace {

/// Kind, name. The ledger comes first, so that a database that is left half dropped does not pass for a
/// migrated one.
constexpr std::string_view kContents = R"(
SELECT IF(table_type = 'VIEW', 'VIEW', 'TABLE'), table_name FROM information_schema.tables
WHERE table_schema = DATABASE() ORDER BY table_name <> 'migrations';
SELECT routine_type, routine_name FROM information_schema.routines WHERE routine_schema = DATABASE();
SELECT 'EVENT', event_name FROM information_schema.events WHERE event_schema = DATABASE())";

/// Those that decide what a definition builds, or whether it is taken.
constexpr std::string_view kInheritedSettings = R"(
SHOW SESSION VARIABLES WHERE Variable_name IN ('default_storage_engine', 'explicit_defaults_for_timestamp',
  'innodb_strict_mode', 'sql_require_primary_key', 'sql_generate_invisible_primary_key'))";

}  // namespace

std::string Session::server_id() { return value("SELECT CONCAT_WS(' ', @@hostname, @@port, @@datadir)"); }

bool Session::is_read_only() {
  if (cluster_ != Cluster::none && !has_quorum(*this, cluster_)) return true;
  const std::string setting = value("SELECT @@read_only");
  return setting != "0" && setting != "OFF";
}

std::vector<std::string> Session::databases() { return column("SHOW DATABASES"); }

std::vector<std::string> Session::user_databases() {
  return column(
      "SELECT schema_name FROM information_schema.schemata WHERE lower(schema_name) NOT IN "
      "('information_schema', 'mysql', 'performance_schema', 'sys') ORDER BY BINARY schema_name");
}

std::set<std::string> Session::names_outside(const std::string& target_database) {
  std::set<std::string> names{lower(target_database)};
  for (const std::string& name : databases()) names.insert(lower(name));
  names.erase("information_schema");
  names.erase(lower(database_));
  return names;
}

void Session::create_database(const std::string& name, const std::optional<Defaults>& like) {
  query(fmt::format("CREATE DATABASE IF NOT EXISTS {} {}", kDdl.name(name),
                    like ? like->clauses : "CHARACTER SET utf8mb4"));
}

void Session::drop_database(const std::string& name) {
  query("SET lock_wait_timeout = 10; DROP DATABASE IF EXISTS " + kDdl.name(name));
}

Defaults Session::defaults() {
  Defaults defaults{.encoding = value("SELECT @@character_set_database"), .clauses = note_state()};
  for (const Row& row : query(kInheritedSettings)) defaults.settings[field(row, 0)] = field(row, 1);
  return defaults;
}

// Another server may lack a collation or a setting, and some settings take a privilege.
bool Session::imitate(const Defaults& defaults) {
  for (const auto& [name, setting] : defaults.settings)
    try_query(fmt::format("SET SESSION {} = {}", name, quote_text(Dialect::mysql, setting)));
  return note_state() == defaults.clauses || try_query("ALTER DATABASE " + defaults.clauses) ||
         try_query("ALTER DATABASE CHARACTER SET " + kDdl.name(defaults.encoding));
}

bool Session::is_empty() {
  return std::ranges::all_of(query(kContents),
                             [](const Row& object) { return field(object, 1) == kLockTable; });
}

std::string Session::note_state() {
  return "COLLATE " + kDdl.name(value("SELECT default_collation_name FROM information_schema.schemata "
                                      "WHERE schema_name = DATABASE()"));
}

void Session::return_to(const std::string& note) {
  if (note_state() != note) query("ALTER DATABASE " + note);
  drop_everything();
}

void Session::drop_everything() {
  query("SET foreign_key_checks = 0");
  for (const Row& object : query(kContents)) {
    if (field(object, 1) != kLoanTable && field(object, 1) != kLockTable)
      query(fmt::format("DROP {} IF EXISTS {}", field(object, 0), kDdl.name(field(object, 1))));
  }
  query(fmt::format("DROP TABLE IF EXISTS {}; SET foreign_key_checks = 1", kLoanTable));
}

std::optional<std::string> Session::find_loan_table() {
  if (!try_query(fmt::format("SELECT 1 FROM {} LIMIT 0", kLoanTable))) return std::nullopt;
  return std::string(kLoanTable);
}

}  // namespace varve::mysql
