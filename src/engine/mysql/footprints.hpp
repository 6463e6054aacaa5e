#pragma once

// MySQL commits around a schema change, so after a cut only the catalog can tell whether one took effect.

#include <string>
#include <string_view>

#include "engine/mysql/session.hpp"
#include "engine/session/executor.hpp"

namespace varve {

/// See `Executor::footprint` and `Executor::judge`.
std::string mysql_footprint(mysql::Session& db, std::string_view sql);
Executor::Verdict judge_on_mysql(mysql::Session& db, std::string_view sql, const std::string& footprint);

/// Whether the statement defines a trigger, routine or event.
bool defines_program(std::string_view sql);

}  // namespace varve
