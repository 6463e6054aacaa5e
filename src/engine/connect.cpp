#include "engine/connect.hpp"

#include <algorithm>

#include "base/values.hpp"
#include "engine/mysql/session.hpp"
#include "engine/postgres/session.hpp"
#include "engine/session/engine_error.hpp"
#include "engine/sqlite/session.hpp"
#include "io/files.hpp"

namespace varve {
namespace {

/// The first that takes writes. Failing that the first that answers, which will do for reading.
std::unique_ptr<ServerSession> best_host(const Target& target,
                                         std::unique_ptr<ServerSession> (*open)(const Target&)) {
  const std::vector<Target> hosts = hosts_of(target);
  if (hosts.size() == 1) return open(target);
  std::unique_ptr<ServerSession> reader;
  std::vector<Diagnostic> failures;
  for (const Target& host : hosts) {
    try {
      std::unique_ptr<ServerSession> session = open(host);
      if (!session->is_read_only()) return session;
      if (!reader) reader = std::move(session);
    } catch (const Error& error) {
      append(failures, error.diagnostics());
    }
  }
  if (reader) return reader;
  if (std::ranges::count(failures, "no-database", &Diagnostic::code) > 0) fail_for_missing_database(target);
  throw Error(std::move(failures));
}

}  // namespace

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
  return best_host(target, [](const Target& host) -> std::unique_ptr<ServerSession> {
    if (host.dialect == Dialect::postgres) return postgres::connect(host);
    return std::make_unique<mysql::Session>(host);
  });
}

std::unique_ptr<ServerSession> connect_to_server(const Target& target) {
  return best_host(target, [](const Target& host) -> std::unique_ptr<ServerSession> {
    if (host.dialect == Dialect::postgres) return postgres::connect_to_server(host);
    return mysql::connect_to_server(host);
  });
}

}  // namespace varve
