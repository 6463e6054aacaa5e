#pragma once

// The statements with CONCURRENTLY, which commit halfway and so can leave their work half done.

#include <optional>
#include <string>
#include <string_view>

#include "engine/session/connection.hpp"

namespace varve::postgres {

bool is_concurrent(std::string_view sql);

std::string concurrent_footprint(Connection& db, std::string_view sql);

/// Whether the statement has done its work since the footprint. It drops the index of a failed build.
bool settle_concurrent(Connection& db, std::string_view sql, const std::string& footprint);

/// Deals with what an earlier attempt left: it drops an invalid index of the build's name, which IF NOT
/// EXISTS would take for a success. Gives the statement to run instead if a detach is half done.
std::optional<std::string> prepare_concurrent(Connection& db, std::string_view sql);

}  // namespace varve::postgres
