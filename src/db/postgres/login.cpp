#include "db/postgres/login.hpp"

#include <map>
#include <memory>
#include <vector>

#include "db/common/engine_error.hpp"
#include "db/postgres/libpq.hpp"
#include "io/files.hpp"

namespace varve::postgres {
namespace {

const char* ssl_mode(Tls tls) {
  switch (tls) {
    case Tls::if_offered:
      break;
    case Tls::off:
      return "disable";
    case Tls::required:
      return "require";
    case Tls::verified:
      return "verify-full";
  }
  return "";  // PGSSLMODE decides, else libpq prefers TLS.
}

/// libpq knows the system's authorities only from version 16 on.
std::string system_authorities() {
  for (const char* bundle :
       {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"}) {
    if (is_file(bundle)) return bundle;
  }
  return "";
}

}  // namespace

PGconn* log_in(const Target& target) {
  std::map<std::string, std::string> settings = target.parameters;
  settings["client_encoding"] = "UTF8";
  const bool trusts_system = target.tls == Tls::verified && target.certificate_authority.empty();
  settings.insert({{"host", target.host},
                   {"port", std::to_string(target.port)},
                   {"user", target.user},
                   {"password", target.password},
                   {"dbname", target.database},
                   {"sslmode", ssl_mode(target.tls)},
                   {"sslrootcert", trusts_system ? system_authorities() : target.certificate_authority},
                   {"connect_timeout", "10"},
                   {"keepalives_idle", "30"},
                   {"keepalives_interval", "10"},
                   {"fallback_application_name", "varve"}});
  std::vector<const char*> keys;
  std::vector<const char*> values;
  for (const auto& [key, value] : settings) {
    keys.push_back(key.c_str());
    values.push_back(value.c_str());
  }
  keys.push_back(nullptr);
  values.push_back(nullptr);
  const Libpq& pq = libpq();
  std::unique_ptr<PGconn, decltype(Libpq::PQfinish)> connection(
      pq.PQconnectdbParams(keys.data(), values.data(), 0), pq.PQfinish);
  if (pq.PQstatus(connection.get()) != CONNECTION_OK) {
    fail_to_connect(target, pq.PQerrorMessage(connection.get()));
  }
  return connection.release();
}

}  // namespace varve::postgres
