#pragma once

#include <memory>

#include "engine/session/server_session.hpp"
#include "engine/session/target.hpp"

namespace varve {

/// For a program that shares SQLite with nothing else, to call before it connects.
void tune_embedded_engine();

/// Opens the database, creating a SQLite file that is missing.
std::unique_ptr<Connection> connect(const Target& target);

/// Null when the file or the server's database does not exist. It creates nothing.
std::unique_ptr<Connection> connect_if_exists(const Target& target);

/// A session that only reads, never waits, and knows only the tables that were made first. Null for a
/// server, where that would be no quicker.
std::unique_ptr<Connection> open_ledger_only(const Target& target);

// For a server only.

std::unique_ptr<ServerSession> connect_to_database(const Target& target);
/// A session on the target's server that does not need the target's database.
std::unique_ptr<ServerSession> connect_to_server(const Target& target);

}  // namespace varve
