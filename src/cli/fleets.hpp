#pragma once

#include <optional>

#include "cli/handlers.hpp"
#include "varve/fleet.hpp"

namespace varve::cli {

/// Nothing unless a flag picks many databases.
std::optional<Fleet> fleet_in(const Arguments& arguments);

/// The targets grouped by outcome and by last file.
Report fleet_report(const Call& call, FleetResult result);

}  // namespace varve::cli
