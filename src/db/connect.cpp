#include "db/connect.hpp"

#include <fmt/core.h>

#include "db/common/engine_error.hpp"
#include "db/mysql/session.hpp"
#include "db/postgres/session.hpp"
#include "db/sqlite/session.hpp"
#include "io/files.hpp"
#include "sql/quote.hpp"

namespace varve {

std::unique_ptr<Connection> connect(const Target& target) {
  switch (target.dialect) {
    case Dialect::sqlite:
      break;
    case Dialect::postgres:
      return postgres::connect(target);
    case Dialect::mysql:
      return std::make_unique<mysql::Session>(target);
  }
  return std::make_unique<sqlite::Session>(target);
}

std::unique_ptr<Connection> connect_if_exists(const Target& target) {
  if (target.dialect == Dialect::sqlite && !is_file(target.database)) return nullptr;
  try {
    return connect(target);
  } catch (const EngineError& error) {
    if (!error.is(Failure::Cause::no_database)) throw;
    return nullptr;
  }
}

std::unique_ptr<Connection> connect_for_a_glance(const Target& target) {
  if (target.dialect != Dialect::sqlite) return nullptr;
  auto db = std::make_unique<sqlite::Session>(target);
  db->glance();
  return db;
}

void create_database(const Target& target) {
  const std::string name = quote_name(target.dialect, target.database);
  if (target.dialect == Dialect::mysql) {
    mysql::connect_to_server(target)->execute(
        fmt::format("CREATE DATABASE IF NOT EXISTS {} CHARACTER SET utf8mb4", name));
    return;
  }
  try {
    postgres::connect_to_server(target)->execute("CREATE DATABASE " + name);
  } catch (const EngineError& error) {
    const bool exists_now = error.failure().state == "42P04" || error.failure().state == "23505";
    if (!exists_now) throw;
  }
}

void drop_database(const Target& target) {
  const std::string drop = "DROP DATABASE IF EXISTS " + quote_name(target.dialect, target.database);
  if (target.dialect == Dialect::mysql) {
    mysql::connect_to_server(target)->execute(drop);
  } else {
    postgres::connect_to_server(target)->execute(drop + " WITH (FORCE)");
  }
}

}  // namespace varve
