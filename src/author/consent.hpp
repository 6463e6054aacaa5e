#pragma once

#include "schema/change.hpp"
#include "schema/desired.hpp"
#include "schema/dialect.hpp"
#include "schema/hazard.hpp"
#include "varve/generate.hpp"

namespace varve {

/// Throws for an `allow` that names no hazard.
void check_allowances(const GenerateOptions& options);

/// Asks about each hazard that needs consent and that the options do not allow. Throws for all that are
/// not granted.
void obtain_consent(Dialect dialect, const Changes& changes, const GenerateOptions& options,
                    const Origins& origins, Observer& observer);

}  // namespace varve
