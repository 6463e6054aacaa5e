#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/dialect.hpp"

namespace varve {

/// From `off` on, each is stricter than the one before.
enum class Tls : std::uint8_t {
  unstated,  ///< The client library decides, which by default takes TLS if it is offered.
  off,
  if_offered,
  required,
  authority_verified,  ///< Required, with a certificate that the authority has signed.
  verified,            ///< The same, and the certificate must bear the host's name.
};

/// Reads a mode by libpq's or MySQL's name for it.
std::optional<Tls> parse_tls(std::string_view mode);

/// In place of a file of authorities: those that the operating system trusts.
inline constexpr std::string_view kSystemAuthorities = "system";

/// Which database to open, and how.
struct Target {
  Dialect dialect = kDefaultDialect;
  std::string database;  ///< On SQLite, the file's path or `:memory:`.
  std::string host;  ///< A name, an address, or the absolute path of a socket (on PostgreSQL, its folder).
  int port = 0;
  std::vector<int> more_ports;  ///< Where `host` lists several, with commas. Empty if they share one.
  std::string user;
  std::string password;
  Tls tls = Tls::unstated;
  std::string certificate_authority;  ///< A PEM file, `kSystemAuthorities`, or empty when none is named.
  /// The user has stated that a proxy in between keeps one session of the server for each of its clients.
  bool keeps_session = false;
  std::map<std::string, std::string> parameters;  ///< The rest of a PostgreSQL URL's query, for libpq.
  std::string schema;                             ///< Set by `in_schema`.
  std::string escaped_path;  ///< An SQLite URL's path as it was written, if it has percent escapes.
};

/// Reads `sqlite:PATH`, `postgres://…` or `mysql://…`. `source` says where the URL came from: an error
/// never repeats it, since it may hold a password.
Target parse_url(std::string_view url, std::string_view source);

/// The PostgreSQL target with this schema alone on its search path.
Target in_schema(Target target, std::string_view schema);
/// The search path that its URL gives, if any.
std::string schema_in(const Target& target);

/// The target on each of its hosts.
std::vector<Target> hosts_of(const Target& target);

/// For messages: never includes the password.
std::string describe(const Target& target);

}  // namespace varve
