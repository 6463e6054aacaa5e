#include "engine/confinement.hpp"

#include <fmt/core.h>

#include <initializer_list>
#include <utility>

#include "base/text.hpp"
#include "sql/cursor.hpp"
#include "sql/effects.hpp"

namespace varve {
namespace {

using Finding = std::optional<std::string>;
using Phrases = std::initializer_list<std::string_view>;

/// How deep strings within strings are read.
constexpr int kDeepestString = 3;

Finding first_of(const Cursor& cursor, Phrases phrases) {
  for (const std::string_view phrase : phrases) {
    if (cursor.at(phrase)) return std::string(phrase);
  }
  return std::nullopt;
}

/// The first of the phrases to come before the statement ends.
Finding later(Cursor cursor, Phrases phrases) {
  for (; !cursor.at_end() && !cursor.at(";"); cursor.skip()) {
    if (Finding found = first_of(cursor, phrases)) return found;
  }
  return std::nullopt;
}

Finding defines_server_object(Cursor cursor) {
  const std::string verb = upper(cursor.peek().text);
  if (!cursor.accept_any({"CREATE", "ALTER", "DROP", "RENAME", "COMMENT ON"})) return std::nullopt;
  cursor.accept("OR REPLACE");
  if (cursor.at("USER MAPPING")) return std::nullopt;
  Finding kind =
      first_of(cursor, {"DATABASE", "ROLE", "USER", "GROUP", "TABLESPACE", "UNDO TABLESPACE", "SYSTEM",
                        "SUBSCRIPTION", "OWNED", "INSTANCE", "RESOURCE GROUP", "LOGFILE GROUP"});
  if (!kind && cursor.dialect() == Dialect::mysql) kind = first_of(cursor, {"SCHEMA", "SERVER"});
  if (!kind) return std::nullopt;
  return fmt::format("{} {}", verb, *kind);
}

Finding postgres_command(const Cursor& cursor) {
  if (cursor.at_any({"GRANT", "REVOKE"})) {
    if (!later(cursor, {"ON"})) return "a role's membership";
    return later(cursor, {"ON DATABASE", "ON TABLESPACE", "ON PARAMETER"});
  }
  if (cursor.at("COPY") && !later(cursor, {"STDIN", "STDOUT"})) return "COPY with a file of the server";
  return first_of(cursor, {"REASSIGN OWNED", "PREPARE TRANSACTION"});
}

Finding mysql_command(const Cursor& cursor) {
  if (cursor.at("SET")) {
    if (Finding found = first_of(cursor, {"SET PASSWORD", "SET DEFAULT ROLE"})) return found;
    const Finding scope = later(
        cursor, {"SET GLOBAL", ", GLOBAL", "SET @ @ GLOBAL", ", @ @ GLOBAL", "PERSIST", "PERSIST_ONLY"});
    return scope ? Finding("a setting of the server") : std::nullopt;
  }
  return first_of(cursor, {"USE", "GRANT", "REVOKE", "FLUSH", "KILL", "SHUTDOWN", "RESTART", "INSTALL",
                           "UNINSTALL", "RESET", "PURGE", "CHANGE MASTER", "CHANGE REPLICATION",
                           "START SLAVE", "START REPLICA", "STOP", "CLONE", "XA"});
}

class Search {
 public:
  Search(Dialect dialect, const std::set<std::string>& elsewhere)
      : dialect_(dialect), elsewhere_(elsewhere) {}

  Finding in(std::string_view sql, int depth) const {
    Cursor cursor(dialect_, sql);
    const bool holds_code = depth > 0 || executes_strings(cursor);
    const bool has_body = holds_code || (cursor.at_any({"CREATE", "ALTER"}) && later(cursor, {"BEGIN"}));
    Token previous{.text = ";"};
    bool is_message = false;
    for (; !cursor.at_end(); previous = cursor.next()) {
      const bool starts = previous.is(";") || (has_body && opens_block(previous));
      Finding found = starts ? command(cursor) : std::nullopt;
      if (!found) found = reference(sql, previous, cursor);
      is_message = !starts && (is_message || previous.is("RAISE") || previous.is("ASSERT"));
      if (!found && holds_code && !is_message && depth < kDeepestString &&
          cursor.peek().kind == Token::Kind::string) {
        found = in(value_of(dialect_, cursor.peek()), depth + 1);
      }
      if (found) return found;
    }
    return std::nullopt;
  }

 private:
  static bool opens_block(const Token& token) {
    return token.is("BEGIN") || token.is("THEN") || token.is("ELSE") || token.is("LOOP") || token.is("DO");
  }

  bool executes_strings(const Cursor& cursor) const {
    if (dialect_ == Dialect::mysql) return cursor.at_any({"SET @", "PREPARE", "EXECUTE IMMEDIATE"});
    return cursor.at_any({"DO", "CREATE FUNCTION", "CREATE PROCEDURE", "CREATE OR REPLACE FUNCTION",
                          "CREATE OR REPLACE PROCEDURE"});
  }

  Finding command(const Cursor& cursor) const {
    if (Finding found = defines_server_object(cursor)) return found;
    if (dialect_ == Dialect::mysql) return mysql_command(cursor);
    if (!elsewhere_.empty()) {
      const Effects effects = effects_of(dialect_, cursor.rest());
      if (effects.changes_data() && elsewhere_.contains(effects.table))
        return fmt::format("the foreign table `{}`", effects.table);
    }
    return postgres_command(cursor);
  }

  Finding reference(std::string_view sql, const Token& previous, const Cursor& cursor) const {
    const Token& token = cursor.peek();
    if (token.kind != Token::Kind::word && token.kind != Token::Kind::quoted_name) return std::nullopt;
    if (dialect_ == Dialect::postgres) {
      return first_of(cursor,
                      {"dblink (", "dblink_exec (", "dblink_connect (", "pg_terminate_backend (",
                       "pg_cancel_backend (", "pg_reload_conf (", "lo_export (",
                       "pg_create_logical_replication_slot (", "pg_create_physical_replication_slot ("});
    }
    if (Finding found = first_of(cursor, {"INTO OUTFILE", "INTO DUMPFILE"})) return found;
    const std::string name = lower(value_of(dialect_, token));
    if (previous.is(".") || !elsewhere_.contains(name) || !is_qualifier(cursor)) return std::nullopt;
    // A table may share its name with a database, and then qualifies its own columns.
    if (!introduces_table(previous) && names_table(sql, name)) return std::nullopt;
    return fmt::format("the database `{}`", name);
  }

  static bool is_qualifier(Cursor cursor) {
    cursor.next();
    return cursor.at(".");
  }

  static bool introduces_table(const Token& token) {
    return token.is("FROM") || token.is("JOIN") || token.is("INTO") || token.is("UPDATE") ||
           token.is("TABLE") || token.is("EXISTS") || token.is("REFERENCES") || token.is("TO") ||
           token.is("LIKE");
  }

  /// Whether the name is a table's or an alias, which follows its table or AS.
  bool names_table(std::string_view sql, const std::string& name) const {
    Token earlier;
    Token previous;
    for (Cursor cursor(dialect_, sql); !cursor.at_end(); earlier = std::exchange(previous, cursor.next())) {
      const bool declares = introduces_table(previous) || previous.is("AS") || introduces_table(earlier) ||
                            previous.kind == Token::Kind::quoted_name;
      if (declares && lower(value_of(dialect_, cursor.peek())) == name && !is_qualifier(cursor)) return true;
    }
    return false;
  }

  Dialect dialect_;
  const std::set<std::string>& elsewhere_;
};

}  // namespace

std::optional<std::string> reach_outside(Dialect dialect, std::string_view sql,
                                         const std::set<std::string>& elsewhere) {
  return Search(dialect, elsewhere).in(sql, 0);
}

}  // namespace varve
