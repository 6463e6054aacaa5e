#include "engine/sqlite/tuning.hpp"

#include <sqlite3.h>

namespace varve::sqlite {

void skip_memory_statistics() { sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); }

}  // namespace varve::sqlite
