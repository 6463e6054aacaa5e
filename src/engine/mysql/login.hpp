#pragma once

#include "engine/session/target.hpp"

struct st_mysql;

namespace varve::mysql {

/// Connects a handle that `mysql_init` has just made. Throws if it cannot.
void log_in(st_mysql* connection, const Target& target);

}  // namespace varve::mysql
