#include "engine/mysql/settings.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/mysql/render/mysql.hpp"
#include "engine/session/catalog.hpp"
#include "sql/cursor.hpp"
#include "sql/quote.hpp"

namespace varve::mysql {
namespace {

/// The session variables that change without a SET.
constexpr auto kSelfChanging = std::to_array<std::string_view>(
    {"timestamp", "rand_seed1", "rand_seed2", "insert_id", "last_insert_id", "identity", "error_count",
     "warning_count", "in_transaction", "statement_id", "last_gtid", "gtid_executed", "gtid_binlog_pos",
     "gtid_binlog_state", "gtid_current_pos", "original_commit_timestamp"});

/// Resets the settings that could garble SHOW VARIABLES, or cut it short.
constexpr std::string_view kReadable = "SET NAMES utf8mb4, sql_select_limit = 18446744073709551615";

/// A literal that means the same under every `sql_mode`.
std::string literal(const std::string& value) {
  if (!value.empty() && value.find_first_not_of("0123456789.") == std::string::npos) return value;
  return "'" + replace_all(value, "'", "''") + "'";
}

/// Empty for any other statement.
std::string handler_opened_by(Cursor sql) {
  if (!sql.accept("HANDLER")) return "";
  const std::string table = sql.qualified_name().name;
  if (!sql.accept("OPEN")) return "";
  sql.accept("AS");
  const std::string alias = sql.name();
  return alias.empty() ? table : alias;
}

}  // namespace

SessionSettings::Values SessionSettings::system_variables() {
  Values values;
  for (const Row& row : db_.query("SHOW SESSION VARIABLES")) {
    if (!contains(kSelfChanging, field(row, 0))) values[field(row, 0)] = field(row, 1);
  }
  return values;
}

// This finds those that a routine or a trigger has set. An account may be denied the list.
std::set<std::string> SessionSettings::user_variables() {
  const auto rows = db_.try_query(
      db_.is_mariadb()
          ? "SELECT variable_name FROM information_schema.user_variables WHERE variable_value IS NOT NULL"
          : "SELECT variable_name FROM performance_schema.user_variables_by_thread "
            "WHERE thread_id = PS_CURRENT_THREAD_ID() AND variable_value IS NOT NULL");
  std::set<std::string> names;
  for (const Row& row : rows.value_or(std::vector<Row>()))
    names.insert("@" + kDdl.name(lower(field(row, 0))));
  return names;
}

void SessionSettings::observe(std::string_view statement) {
  if (at_start_.empty()) {
    at_start_ = system_variables();
    variables_at_start_ = user_variables();
  }
  touched_ = true;
  const Cursor sql(Dialect::mysql, statement);
  if (role_.empty() && sql.at("SET ROLE")) {
    const std::string role = db_.value("SELECT CURRENT_ROLE()");
    role_ = db_.is_mariadb() ? kDdl.name(role) : role;
    if (role.empty()) role_ = "NONE";
  }
  if (std::string handler = handler_opened_by(sql); !handler.empty()) handlers_.insert(std::move(handler));
  if (!sql.at_any({"INSERT", "REPLACE", "UPDATE", "DELETE"})) note_names(statement, /*hidden=*/false);
}

// No catalog lists temporary tables. Dropping one that is not there does nothing, so any name that may be
// one's is noted, also from a string that may be executed.
void SessionSettings::note_names(std::string_view sql, bool hidden) {
  for (Cursor cursor(Dialect::mysql, sql); !cursor.at_end();) {
    const bool creates = cursor.accept_any({"CREATE TEMPORARY TABLE", "CREATE OR REPLACE TEMPORARY TABLE"});
    if (creates || (!temporaries_.empty() && cursor.accept_any({"TO", "RENAME TO", "RENAME AS", "RENAME"}))) {
      cursor.accept("IF NOT EXISTS");
      const auto [database, table] = cursor.qualified_name();
      if (!table.empty())
        temporaries_.insert((database.empty() ? "" : kDdl.name(database) + ".") + kDdl.name(table));
      if (creates && hidden) hidden_.push_back(table);
    } else if (cursor.accept("GET_LOCK (")) {
      if (cursor.peek().kind == Token::Kind::string) locks_.insert(cursor.name());
    } else if (const Token token = cursor.next(); token.kind == Token::Kind::string && !hidden) {
      note_names(value_of(Dialect::mysql, token), /*hidden=*/true);
    }
  }
}

std::vector<std::string> SessionSettings::settings_in(std::string_view sql) const {
  std::vector<std::string> settings;
  bool in_set = false;
  for (Cursor cursor(Dialect::mysql, sql); !cursor.at_end();) {
    const Token token = cursor.next();
    in_set = token.is("SET") || (in_set && !token.is(";"));
    if (!in_set || !cursor.at_any({"=", ": ="})) continue;
    const std::string name = lower(token.text);
    if (name == "insert_id" || (at_start_.contains(name) && name != "autocommit"))
      settings.push_back("@@" + name);
  }
  return settings;
}

void SessionSettings::restore(std::set<std::string> variables, const std::set<std::string>& prepared) {
  if (!std::exchange(touched_, false)) return;
  db_.query(fmt::format("UNLOCK TABLES; {}; SET timestamp = DEFAULT, last_insert_id = 0; USE {}", kReadable,
                        kDdl.name(db_.database())));
  // In order of their names, so a collation follows the character set that would overwrite it.
  for (const auto& [name, now] : system_variables()) {
    const std::string* value = find_in(at_start_, name);
    if (value == nullptr || *value == now || (name == "autocommit" && db_.in_transaction())) continue;
    // One that fails both ways is the server's, not the session's.
    if (!db_.try_query(fmt::format("SET SESSION {} = {}", name, literal(*value))))
      db_.try_query(fmt::format("SET SESSION {} = DEFAULT", name));
  }
  hidden_.clear();
  for (const std::string& name : std::exchange(locks_, {}))
    db_.query(fmt::format("DO RELEASE_LOCK({})", quote_text(Dialect::mysql, name)));
  for (const std::string& name : std::exchange(handlers_, {}))
    db_.try_query("HANDLER " + kDdl.name(name) + " CLOSE");
  if (!role_.empty()) db_.query("SET ROLE " + std::exchange(role_, {}));

  variables.merge(user_variables());
  std::erase_if(variables, [this](const std::string& name) { return variables_at_start_.contains(name); });
  if (!variables.empty()) db_.query("SET " + join(variables, " = NULL, ") + " = NULL");
  for (const std::string& name : prepared) db_.try_query("DEALLOCATE PREPARE " + kDdl.name(name));
}

void SessionSettings::drop_temporaries() {
  for (const std::string& table : std::exchange(temporaries_, {}))
    db_.try_query("DROP TEMPORARY TABLE IF EXISTS " + table);
}

}  // namespace varve::mysql
