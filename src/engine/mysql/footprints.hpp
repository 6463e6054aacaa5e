#pragma once

// MySQL commits around a schema change, so after a cut only the catalog can tell whether one took effect.

#include <string>
#include <string_view>

#include "engine/mysql/session.hpp"
#include "engine/session/executor.hpp"

namespace varve::mysql {

/// See `Executor::footprint` and `Executor::outcome_of`.
std::string footprint_of(Session& db, std::string_view sql);
Executor::Outcome outcome_of(Session& db, std::string_view sql, const std::string& footprint);

/// Whether the statement defines a trigger, routine or event.
bool defines_program(std::string_view sql);

}  // namespace varve::mysql
