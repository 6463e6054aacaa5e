#pragma once

#include "author/request.hpp"
#include "varve/generate.hpp"

namespace varve {

/// Whether `force` or an `allow` covers the hazard.
bool is_allowed(const Hazard& hazard, const GenerateOptions& options);

/// Throws for an `allow` that names no hazard.
void check_allowances(const GenerateOptions& options);

/// Asks about each hazard that needs consent and that the options do not allow. Throws for all that are
/// not granted.
void obtain_consent(const Changes& changes, const GenerateOptions& options, const Request& request,
                    const Origins& sql_origins, Observer& observer);

}  // namespace varve
