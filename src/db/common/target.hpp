#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "schema/dialect.hpp"

namespace varve {

enum class Tls : std::uint8_t {
  if_offered,
  off,
  required,
  verified,  ///< Required, with the certificate and the host's name checked.
};

/// Which database to open, and how.
struct Target {
  Dialect dialect = Dialect::sqlite;
  std::string database;  ///< On SQLite, the file's path or `:memory:`.
  std::string host;  ///< A name, an address, or the absolute path of a socket (on PostgreSQL, its folder).
  int port = 0;
  std::string user;
  std::string password;
  Tls tls = Tls::if_offered;
  std::string certificate_authority;  ///< A PEM file; empty for the system's.
  /// Vouches that a proxy in between keeps one session of the server for each of its clients.
  bool keeps_session = false;
  std::map<std::string, std::string> parameters;  ///< The rest of a PostgreSQL URL's query, for libpq.
};

/// Reads `sqlite:PATH`, `postgres://…` or `mysql://…`. `source` says where the URL came from: an error
/// never repeats it, since it may hold a password.
Target parse_url(std::string_view url, std::string_view source);

/// For messages: never includes the password.
std::string describe(const Target& target);

}  // namespace varve
