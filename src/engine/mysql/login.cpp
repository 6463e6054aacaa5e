#include <mysqld_error.h>

#include "engine/mysql/connector.hpp"
#include "engine/mysql/session.hpp"
#include "engine/session/engine_error.hpp"

namespace varve::mysql {
namespace {

template <class Value>
void set_option(MYSQL* connection, mysql_option option, Value value) {
  connector().mysql_optionsv(connection, option, &value);
}

bool is_version_3_3() { return connector().mysql_get_client_version() / 100 == 303; }

/// Other builds of the connector check the authority only together with the host's name.
bool checks_authority_alone() {
  const char* library = "";
  connector().mariadb_get_infov(nullptr, MARIADB_TLS_LIBRARY, static_cast<void*>(&library));
  return is_version_3_3() && std::string_view(library).starts_with("OpenSSL");
}

void configure_tls(MYSQL* connection, const Target& target) {
  const Connector& api = connector();
  const std::string& authority = target.certificate_authority;
  const bool has_file = target.tls != Tls::off && !authority.empty() && authority != kSystemAuthorities;
  if (has_file) api.mysql_optionsv(connection, MYSQL_OPT_SSL_CA, authority.c_str());

  // The system's authorities sign for anybody, so with them only the host's name proves anything.
  const bool checks_name = target.tls == Tls::verified ||
                           (target.tls == Tls::authority_verified && !(has_file && checks_authority_alone()));
  set_option<my_bool>(connection, MYSQL_OPT_SSL_ENFORCE, target.tls == Tls::off ? 0 : 1);
  set_option<my_bool>(connection, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, checks_name ? 1 : 0);
  // Given a fingerprint, it leaves a server without TLS before the login. An empty one fits any certificate.
  if (target.tls >= Tls::required && !checks_name && is_version_3_3()) {
    api.mysql_optionsv(connection, MARIADB_OPT_TLS_PEER_FP, "");
  }
}

void configure(MYSQL* connection, const Target& target) {
  const bool socket = target.host.starts_with('/');
  set_option<unsigned>(connection, MYSQL_OPT_PROTOCOL, socket ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP);
  set_option<unsigned>(connection, MYSQL_OPT_CONNECT_TIMEOUT, 10);
  // Otherwise a server may ask for any file of the client's.
  set_option<unsigned>(connection, MYSQL_OPT_LOCAL_INFILE, 0);
  connector().mysql_optionsv(connection, MYSQL_SET_CHARSET_NAME, "utf8mb4");
  configure_tls(connection, target);
}

}  // namespace

void Session::log_in(MYSQL* connection, const Target& target) {
  const Connector& api = connector();
  configure(connection, target);
  const bool socket = target.host.starts_with('/');
  if (api.mysql_real_connect(connection, socket ? "localhost" : target.host.c_str(), target.user.c_str(),
                             target.password.c_str(),
                             target.database.empty() ? nullptr : target.database.c_str(),
                             static_cast<unsigned>(target.port), socket ? target.host.c_str() : nullptr,
                             CLIENT_MULTI_STATEMENTS) == nullptr) {
    if (api.mysql_errno(connection) == ER_BAD_DB_ERROR) fail_for_missing_database(target);
    fail_to_connect(target, api.mysql_error(connection));
  }
  // Other versions of the connector go on in the clear, unless they are to check a certificate.
  if (target.tls >= Tls::required && api.mysql_get_ssl_cipher(connection) == nullptr) {
    fail_to_connect(target, "TLS is required, but the server does not offer it");
  }
}

}  // namespace varve::mysql
