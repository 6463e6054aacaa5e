#include "engine/connect.hpp"

#include "engine/mysql/session.hpp"
#include "engine/postgres/session.hpp"
#include "engine/session/engine_error.hpp"
#include "engine/sqlite/session.hpp"
#include "io/files.hpp"

namespace varve {

void tune_embedded_engine() { sqlite::skip_memory_statistics(); }

std::unique_ptr<Connection> connect(const Target& target) {
  if (target.dialect != Dialect::sqlite) return connect_to_database(target);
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

std::unique_ptr<Connection> open_ledger_only(const Target& target) {
  if (target.dialect != Dialect::sqlite) return nullptr;
  auto db = std::make_unique<sqlite::Session>(target);
  db->read_ledger_only();
  return db;
}

std::unique_ptr<ServerSession> connect_to_database(const Target& target) {
  if (target.dialect == Dialect::postgres) return postgres::connect(target);
  return std::make_unique<mysql::Session>(target);
}

std::unique_ptr<ServerSession> connect_to_server(const Target& target) {
  if (target.dialect == Dialect::postgres) return postgres::connect_to_server(target);
  return mysql::connect_to_server(target);
}

}  // namespace varve
