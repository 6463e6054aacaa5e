#include "runner/postgres_settings.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/text.hpp"
#include "db/common/catalog.hpp"
#include "sql/cursor.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

constexpr std::string_view kOfTheSession = "source = 'session' AND name !~ '^transaction_(iso|read|def)'";

/// Its meaning does not depend on `standard_conforming_strings`, which the file may have changed.
std::string literal(std::string_view text) {
  return "E'" + replace_all(replace_all(text, "\\", "\\\\"), "'", "''") + "'";
}

std::string setting(std::string_view name, const std::optional<std::string>& value, bool local = false) {
  return fmt::format("SELECT pg_catalog.set_config({}, {}, {}); ", literal(name),
                     value ? literal(*value) : "NULL", local);
}

}  // namespace

void PostgresSettings::note_start() {
  const std::string settings = fmt::format(
      "(SELECT jsonb_object_agg(name, current_setting(name)) FROM pg_settings WHERE {})", kOfTheSession);
  const Row row = db_.query(fmt::format("SELECT session_user, current_setting('role'), {}",
                                        db_.proxied() ? settings : "NULL"))
                      .at(0);
  user_ = field(row, 0);
  role_ = field(row, 1);
  at_start_ = row.at(2).value_or("{}");
}

void PostgresSettings::hear(std::string_view statement) {
  Cursor sql(Dialect::postgres, statement);
  prepared_ = prepared_ || sql.at("PREPARE");
  if (db_.proxied() && !sql.at_any({"INSERT", "COPY"})) note_custom_settings(statement, /*nested=*/false);
  if (sql.accept_any({"SET SESSION", "SET"})) set_by_file_.insert(sql.name());
}

void PostgresSettings::note_custom_settings(std::string_view sql, bool nested) {
  for (Cursor cursor(Dialect::postgres, sql); !cursor.at_end();) {
    if (!cursor.accept_any({"SET SESSION", "SET LOCAL", "SET", "RESET", "set_config ("})) {
      const Token token = cursor.next();
      if (!nested && token.kind == Token::Kind::string)
        note_custom_settings(value_of(Dialect::postgres, token), /*nested=*/true);
      continue;
    }
    std::string name = cursor.name();
    while (cursor.accept(".")) name += "." + cursor.name();
    const bool is_custom = name.find('.') != std::string::npos && !name.ends_with('.') &&
                           name.find_first_of(" '%") == std::string::npos;
    if (is_custom && !custom_.contains(name))
      custom_[name] = db_.query(fmt::format("SELECT current_setting({}, true)", literal(name))).at(0).at(0);
  }
}

std::string PostgresSettings::restoring() {
  set_by_file_.clear();
  std::string sql = "CLOSE ALL; DISCARD SEQUENCES; ";
  // A pooler may keep statements of its own prepared.
  if (std::exchange(prepared_, false) || !db_.proxied()) sql += "DEALLOCATE ALL; ";
  if (!db_.proxied()) return sql + "RESET SESSION AUTHORIZATION; RESET ROLE; RESET ALL; UNLISTEN *; ";

  sql += setting("session_authorization", user_) + setting("role", role_);
  for (const auto& [name, value] : std::exchange(custom_, {})) sql += setting(name, value);
  return sql +
         fmt::format(
             "SELECT pg_catalog.set_config(name, was ->> name, false) FROM pg_catalog.pg_settings, "
             "CAST({} AS jsonb) AS was WHERE CASE WHEN was ? name THEN current_setting(name) <> was ->> name "
             "ELSE {} END; ",
             literal(at_start_), kOfTheSession);
}

std::string PostgresSettings::acting_as_runner() const {
  return setting("session_authorization", user_, /*local=*/true) + setting("role", role_, /*local=*/true);
}

}  // namespace varve
