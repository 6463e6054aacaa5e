#include "engine/postgres/settings.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/text.hpp"
#include "engine/session/catalog.hpp"
#include "sql/cursor.hpp"
#include "sql/quote.hpp"

namespace varve::postgres {
namespace {

constexpr std::string_view kOfTheSession = "source = 'session' AND name !~ '^transaction_(iso|read|def)'";

constexpr std::string_view kAdvisoryLocks =
    "FROM pg_catalog.pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()";

/// A lock has one key of 64 bits, or two of 32.
constexpr std::string_view kUnlock =
    "SELECT CASE objsubid WHEN 1 THEN pg_advisory_unlock((classid::bigint << 32) | objid::bigint) "
    "ELSE pg_advisory_unlock(classid::int, objid::int) END";

std::string setting(std::string_view name, const std::optional<std::string>& value, bool local = false) {
  return fmt::format("SELECT pg_catalog.set_config({}, {}, {}); ", literal(name),
                     value ? literal(*value) : "NULL", local);
}

}  // namespace

std::string literal(std::string_view text) {
  return "E'" + replace_all(replace_all(text, "\\", "\\\\"), "'", "''") + "'";
}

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

void SessionSettings::note_start() {
  const std::string settings = fmt::format(
      "(SELECT jsonb_object_agg(name, current_setting(name)) FROM pg_settings WHERE {})", kOfTheSession);
  const Row row = db_.query(fmt::format("SELECT session_user, current_setting('role'), {}",
                                        db_.proxied() ? settings : "NULL"))
                      .at(0);
  user_ = field(row, 0);
  role_ = field(row, 1);
  at_start_ = row.at(2).value_or("{}");
}

void SessionSettings::observe(std::string_view statement) {
  Cursor sql(Dialect::postgres, statement);
  prepared_ = prepared_ || sql.at("PREPARE");
  if (sql.at_any({"INSERT", "COPY"})) return;
  note_custom_settings(statement, /*nested=*/false);
  if (!locks_ && lower(statement).find("advisory_lock") != std::string::npos)
    locks_ =
        db_.value(fmt::format("SELECT array(SELECT (classid, objid, objsubid)::text {})", kAdvisoryLocks));
  if (sql.accept_any({"SET SESSION", "SET"})) set_by_file_.insert(sql.name());
}

void SessionSettings::note_custom_settings(std::string_view sql, bool nested) {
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

std::string SessionSettings::restoring() {
  set_by_file_.clear();
  std::string sql = "CLOSE ALL; DISCARD SEQUENCES; ";
  if (const std::optional<std::string> held = std::exchange(locks_, std::nullopt)) {
    sql += fmt::format("{} {} AND (classid, objid, objsubid)::text <> ALL ({}::text[]); ", kUnlock,
                       kAdvisoryLocks, literal(*held));
  }
  const auto custom = std::exchange(custom_, {});
  // A pooler may keep statements of its own prepared.
  if (std::exchange(prepared_, false) || !db_.proxied()) sql += "DEALLOCATE ALL; ";
  if (!db_.proxied()) return sql + "RESET SESSION AUTHORIZATION; RESET ROLE; RESET ALL; UNLISTEN *; ";

  sql += setting("session_authorization", user_) + setting("role", role_);
  for (const auto& [name, value] : custom) sql += setting(name, value);
  return sql +
         fmt::format(
             "SELECT pg_catalog.set_config(name, was ->> name, false) FROM pg_catalog.pg_settings, "
             "CAST({} AS jsonb) AS was WHERE CASE WHEN was ? name THEN current_setting(name) <> was ->> name "
             "ELSE {} END; ",
             literal(at_start_), kOfTheSession);
}

// A timeout is the run's own unless the file has set it.
std::string SessionSettings::values_sql() const {
  const auto array = [](const auto& items, auto name_of) {
    return fmt::format("ARRAY[{}]::text[]",
                       join(items, ", ", [&](const auto& item) { return literal(name_of(item)); }));
  };
  return fmt::format(
      "jsonb_build_object('user', session_user, 'role', current_setting('role'), 'settings', "
      "(SELECT jsonb_object_agg(name, current_setting(name, true)) FROM (SELECT name FROM "
      "pg_catalog.pg_settings "
      "WHERE {} AND (name !~ '_timeout$' OR name = ANY ({})) UNION SELECT unnest({})) AS names), "
      "'temporaries', array(SELECT relname FROM pg_catalog.pg_depend d "
      "JOIN pg_catalog.pg_class c ON c.oid = d.objid "
      "WHERE d.refclassid = 'pg_namespace'::regclass AND d.refobjid = pg_my_temp_schema()))::text",
      kOfTheSession, array(set_by_file_, [](const std::string& name) { return name; }),
      array(custom_, [](const auto& entry) { return entry.first; }));
}

std::vector<std::string> SessionSettings::take_values(const std::string& values) {
  const std::string json = literal(values) + "::jsonb";
  db_.query(fmt::format(
      "SELECT set_config(key, value, false) FROM jsonb_each_text({0} -> 'settings') WHERE value IS NOT NULL; "
      "SELECT set_config('session_authorization', {0} ->> 'user', false), set_config('role', {0} ->> 'role', "
      "false)",
      json));
  return db_.column(fmt::format("SELECT jsonb_array_elements_text({} -> 'temporaries')", json));
}

std::string SessionSettings::acting_as_runner() const {
  return setting("session_authorization", user_, /*local=*/true) + setting("role", role_, /*local=*/true);
}

}  // namespace varve::postgres
