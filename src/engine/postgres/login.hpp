#pragma once

#include "engine/session/target.hpp"

struct pg_conn;

namespace varve::postgres {

/// Opens a connection, which the caller then owns. Throws if it cannot.
pg_conn* log_in(const Target& target);

}  // namespace varve::postgres
