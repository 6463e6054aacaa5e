#include "engine/common/confinement.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/text.hpp"
#include "engine/mysql/render/mysql.hpp"

namespace varve::mysql {
namespace {

bool is_qualifier(Cursor cursor) {
  cursor.next();
  return cursor.at(".");
}

bool introduces_table(const Token& token) {
  return token.is("FROM") || token.is("JOIN") || token.is("INTO") || token.is("UPDATE") ||
         token.is("TABLE") || token.is("EXISTS") || token.is("REFERENCES") || token.is("TO") ||
         token.is("LIKE");
}

/// Whether the name is a table's or an alias, which follows its table or AS.
bool names_table(std::string_view sql, const std::string& name) {
  Token earlier;
  Token previous;
  for (Cursor cursor(Dialect::mysql, sql); !cursor.at_end();
       earlier = std::exchange(previous, cursor.next())) {
    const bool declares = introduces_table(previous) || previous.is("AS") || introduces_table(earlier) ||
                          previous.kind == Token::Kind::quoted_name;
    if (declares && lower(value_of(Dialect::mysql, cursor.peek())) == name && !is_qualifier(cursor))
      return true;
  }
  return false;
}

class MysqlConfinement final : public Confinement {
 public:
  explicit MysqlConfinement(const std::set<std::string>& databases)
      : Confinement(Dialect::mysql), databases_(databases) {}

 private:
  [[nodiscard]] bool executes_strings(const Cursor& statement) const override {
    return statement.at_any({"SET @", "PREPARE", "EXECUTE IMMEDIATE"});
  }

  [[nodiscard]] Finding in_command(const Cursor& statement) const override {
    if (Finding found = server_object(statement, {"schema", "server", "instance", "undo tablespace",
                                                  "resource group", "logfile group"}))
      return found;
    if (statement.at("SET")) {
      if (Finding found = first_of(statement, {"SET PASSWORD", "SET DEFAULT ROLE"})) return found;
      const Finding scope = later(
          statement, {"SET GLOBAL", ", GLOBAL", "SET @ @ GLOBAL", ", @ @ GLOBAL", "PERSIST", "PERSIST_ONLY"});
      return scope ? Finding("a setting of the server") : std::nullopt;
    }
    return first_of(statement, {"USE", "GRANT", "REVOKE", "FLUSH", "KILL", "SHUTDOWN", "RESTART", "INSTALL",
                                "UNINSTALL", "RESET", "PURGE", "CHANGE MASTER", "CHANGE REPLICATION",
                                "START SLAVE", "START REPLICA", "STOP", "CLONE", "XA"});
  }

  [[nodiscard]] Finding in_name(std::string_view sql, const Token& previous,
                                const Cursor& name) const override {
    if (Finding found = first_of(name, {"INTO OUTFILE", "INTO DUMPFILE"})) return found;
    const std::string database = lower(value_of(Dialect::mysql, name.peek()));
    if (previous.is(".") || !databases_.contains(database) || !is_qualifier(name)) return std::nullopt;
    // A table may share its name with a database, and then qualifies its own columns.
    if (!introduces_table(previous) && names_table(sql, database)) return std::nullopt;
    return fmt::format("the database `{}`", database);
  }

  const std::set<std::string>& databases_;
};

}  // namespace

std::optional<std::string> MysqlRules::reach_outside(std::string_view sql,
                                                     const std::set<std::string>& elsewhere) const {
  return MysqlConfinement(elsewhere).search(sql);
}

}  // namespace varve::mysql
