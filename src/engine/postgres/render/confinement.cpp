#include "engine/common/confinement.hpp"

#include <fmt/core.h>

#include "engine/postgres/render/postgres.hpp"

namespace varve::postgres {
namespace {

class PostgresConfinement final : public Confinement {
 public:
  explicit PostgresConfinement(const std::set<std::string>& foreign_tables)
      : Confinement(Dialect::postgres), foreign_tables_(foreign_tables) {}

 private:
  [[nodiscard]] bool executes_strings(const Cursor& statement) const override {
    return statement.at_any({"DO", "CREATE FUNCTION", "CREATE PROCEDURE", "CREATE OR REPLACE FUNCTION",
                             "CREATE OR REPLACE PROCEDURE"});
  }

  [[nodiscard]] Finding in_command(const Cursor& statement) const override {
    if (Finding found = server_object(statement, {"group", "system", "subscription", "owned"})) return found;
    if (!foreign_tables_.empty()) {
      const Effects effects = effects_of(Dialect::postgres, statement.rest());
      if (effects.changes_data() && foreign_tables_.contains(effects.table))
        return fmt::format("the foreign table `{}`", effects.table);
    }
    if (statement.at_any({"GRANT", "REVOKE"})) {
      if (!later(statement, {"ON"})) return "a role's membership";
      return later(statement, {"ON DATABASE", "ON TABLESPACE", "ON PARAMETER"});
    }
    if (statement.at("COPY") && !later(statement, {"STDIN", "STDOUT"}))
      return "COPY with a file of the server";
    return first_of(statement, {"REASSIGN OWNED", "PREPARE TRANSACTION"});
  }

  [[nodiscard]] Finding in_name(std::string_view /*sql*/, const Token& /*previous*/,
                                const Cursor& name) const override {
    return first_of(name, {"dblink (", "dblink_exec (", "dblink_connect (", "pg_terminate_backend (",
                           "pg_cancel_backend (", "pg_reload_conf (", "lo_export (",
                           "pg_create_logical_replication_slot (", "pg_create_physical_replication_slot ("});
  }

  const std::set<std::string>& foreign_tables_;
};

}  // namespace

std::optional<std::string> PostgresRules::reach_outside(std::string_view sql,
                                                        const std::set<std::string>& elsewhere) const {
  return PostgresConfinement(elsewhere).search(sql);
}

}  // namespace varve::postgres
