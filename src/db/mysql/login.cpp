#include "db/mysql/login.hpp"

#include <mysqld_error.h>

#include "db/common/engine_error.hpp"
#include "db/mysql/connector.hpp"

namespace varve::mysql {
namespace {

template <class Value>
void set_option(MYSQL* connection, mysql_option option, Value value) {
  connector().mysql_optionsv(connection, option, &value);
}

void configure(MYSQL* connection, const Target& target) {
  const bool socket = target.host.starts_with('/');
  set_option<unsigned>(connection, MYSQL_OPT_PROTOCOL, socket ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP);
  set_option<unsigned>(connection, MYSQL_OPT_CONNECT_TIMEOUT, 10);
  // Otherwise a server may ask for any file of the client's.
  set_option<unsigned>(connection, MYSQL_OPT_LOCAL_INFILE, 0);
  set_option<my_bool>(connection, MYSQL_OPT_SSL_ENFORCE, target.tls == Tls::off ? 0 : 1);
  set_option<my_bool>(connection, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, target.tls == Tls::verified ? 1 : 0);
  connector().mysql_optionsv(connection, MYSQL_SET_CHARSET_NAME, "utf8mb4");
  if (target.tls != Tls::off && !target.certificate_authority.empty()) {
    connector().mysql_optionsv(connection, MYSQL_OPT_SSL_CA, target.certificate_authority.c_str());
  }
}

}  // namespace

void log_in(MYSQL* connection, const Target& target) {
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
  // Unless it is to check a certificate, the connector goes on in the clear.
  const bool needs_tls = target.tls == Tls::required || target.tls == Tls::verified;
  if (needs_tls && api.mysql_get_ssl_cipher(connection) == nullptr) {
    fail_to_connect(target, "TLS is required, but the server does not offer it");
  }
}

}  // namespace varve::mysql
