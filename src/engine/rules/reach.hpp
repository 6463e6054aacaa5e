#pragma once

// How far a change can reach, whatever the schema. It says how much of a database must be read first.

#include <vector>

#include "schema/change.hpp"
#include "schema/dialect.hpp"

namespace varve {

/// Whether the changes could harm anything in a database, whatever it holds. Additions cannot.
bool may_harm(Dialect dialect, const Changes& changes, const std::vector<Rebuild>& rebuilds);

/// Whether the change can affect another table than its own.
bool reaches_other_tables(const Change& change);

}  // namespace varve
