#pragma once

// Carrying out the renames that hints ask for.

#include "schema/dialect.hpp"
#include "schema/hints.hpp"

namespace varve {

/// Makes, and returns, the renames whose old name the schema has and whose new one it lacks.
Changes rename_tables(Dialect dialect, const Hints& hints, Schema& schema);
Changes rename_columns(Dialect dialect, const Hints& hints, Schema& schema);

/// The schema after both.
Schema renamed(Dialect dialect, const Hints& hints, Schema schema);

}  // namespace varve
