#pragma once

#include <libpq-fe.h>

#include "engine/session/client_library.hpp"

namespace varve::postgres {

struct Libpq {
  ClientLibrary library{Client::libpq};
  VARVE_IMPORT(PQbackendPID);
  VARVE_IMPORT(PQcancel);
  VARVE_IMPORT(PQclear);
  VARVE_IMPORT(PQconnectdbParams);
  VARVE_IMPORT(PQconsumeInput);
  VARVE_IMPORT(PQerrorMessage);
  VARVE_IMPORT(PQexec);
  VARVE_IMPORT(PQfinish);
  VARVE_IMPORT(PQfreeCancel);
  VARVE_IMPORT(PQfreemem);
  VARVE_IMPORT(PQgetCancel);
  VARVE_IMPORT(PQgetCopyData);
  VARVE_IMPORT(PQgetResult);
  VARVE_IMPORT(PQgetisnull);
  VARVE_IMPORT(PQgetvalue);
  VARVE_IMPORT(PQisBusy);
  VARVE_IMPORT(PQnfields);
  VARVE_IMPORT(PQntuples);
  VARVE_IMPORT(PQparameterStatus);
  VARVE_IMPORT(PQputCopyData);
  VARVE_IMPORT(PQputCopyEnd);
  VARVE_IMPORT(PQresultErrorField);
  VARVE_IMPORT(PQresultErrorMessage);
  VARVE_IMPORT(PQresultStatus);
  VARVE_IMPORT(PQsendQuery);
  VARVE_IMPORT(PQserverVersion);
  VARVE_IMPORT(PQsetNoticeProcessor);
  VARVE_IMPORT(PQsocket);
  VARVE_IMPORT(PQstatus);
  VARVE_IMPORT(PQtransactionStatus);
};

inline const Libpq& libpq() {
  static const Libpq functions;
  return functions;
}

}  // namespace varve::postgres
