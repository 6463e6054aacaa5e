#pragma once

#include "engine/session/connection.hpp"
#include "history/history.hpp"

namespace varve {

/// Whether the file makes tables, and the database has every one of them with all of its columns.
bool has_baseline(Connection& db, const Migration& file);

inline constexpr const char* kBaselineReason = "the database has the tables that it describes";

}  // namespace varve
