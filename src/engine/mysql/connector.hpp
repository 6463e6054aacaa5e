#pragma once

#include <mysql.h>

#include "engine/session/client_library.hpp"

namespace varve::mysql {

/// MariaDB Connector/C, which speaks to MySQL too.
struct Connector {
  ClientLibrary library{Client::mariadb};
  VARVE_IMPORT(mariadb_get_infov);
  VARVE_IMPORT(mysql_close);
  VARVE_IMPORT(mysql_errno);
  VARVE_IMPORT(mysql_error);
  VARVE_IMPORT(mysql_fetch_lengths);
  VARVE_IMPORT(mysql_fetch_row);
  VARVE_IMPORT(mysql_free_result);
  VARVE_IMPORT(mysql_get_client_version);
  VARVE_IMPORT(mysql_get_server_info);
  VARVE_IMPORT(mysql_get_socket);
  VARVE_IMPORT(mysql_get_ssl_cipher);
  VARVE_IMPORT(mysql_init);
  VARVE_IMPORT(mysql_more_results);
  VARVE_IMPORT(mysql_next_result);
  VARVE_IMPORT(mysql_num_fields);
  VARVE_IMPORT(mysql_optionsv);
  VARVE_IMPORT(mysql_read_query_result);
  VARVE_IMPORT(mysql_real_connect);
  VARVE_IMPORT(mysql_real_query);
  VARVE_IMPORT(mysql_send_query);
  VARVE_IMPORT(mysql_sqlstate);
  VARVE_IMPORT(mysql_use_result);
};

inline const Connector& connector() {
  static const Connector functions;
  return functions;
}

}  // namespace varve::mysql
