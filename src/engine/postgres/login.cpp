#include <pwd.h>
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <memory>
#include <vector>

#include "engine/postgres/libpq.hpp"
#include "engine/postgres/session.hpp"
#include "engine/session/engine_error.hpp"
#include "io/files.hpp"

namespace varve::postgres {
namespace {

const char* ssl_mode(Tls tls) {
  switch (tls) {
    case Tls::unstated:
      break;
    case Tls::off:
      return "disable";
    case Tls::if_offered:
      return "prefer";
    case Tls::required:
      return "require";
    case Tls::authority_verified:
      return "verify-ca";
    case Tls::verified:
      return "verify-full";
  }
  return "";
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// libpq knows the word `system` only from version 16 on. An older one takes it for a missing file.
std::string system_authorities() {
  if (std::string chosen = variable("SSL_CERT_FILE"); !chosen.empty()) return chosen;
  for (const char* bundle :
       {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"}) {
    if (is_file(bundle)) return bundle;
  }
  return std::string(kSystemAuthorities);
}

/// Whether libpq has an authority of the user's to go by when it is given none.
bool has_own_authority(const Target& target) {
  if (target.parameters.contains("service") || !variable("PGSERVICE").empty()) return true;
  std::string home = variable("HOME");
  if (const passwd* account = home.empty() ? ::getpwuid(::geteuid()) : nullptr) home = account->pw_dir;
  return !variable("PGSSLROOTCERT").empty() || is_file(join_path(home, ".postgresql/root.crt"));
}

bool trusts_system(const Target& target) {
  if (!target.certificate_authority.empty()) return target.certificate_authority == kSystemAuthorities;
  return target.tls >= Tls::authority_verified && !has_own_authority(target);
}

}  // namespace

PGconn* Session::log_in(const Target& target) {
  std::map<std::string, std::string> settings = target.parameters;
  settings["client_encoding"] = "UTF8";
  // The system's authorities sign for anybody, so with them only the host's name proves anything.
  const bool system = trusts_system(target);
  settings.insert({{"host", target.host},
                   {"port", std::to_string(target.port)},
                   {"user", target.user},
                   {"password", target.password},
                   {"dbname", target.database},
                   {"sslmode", ssl_mode(system ? Tls::verified : target.tls)},
                   {"sslrootcert", system ? system_authorities() : target.certificate_authority},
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
