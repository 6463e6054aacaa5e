#pragma once

// The way to each engine's `Rules`, and what is built from them in the same way for all.

#include <vector>

#include "engine/capabilities/capabilities.hpp"
#include "engine/common/rules.hpp"
#include "schema/change.hpp"

namespace varve {

const Rules& rules_of(Dialect dialect);

/// The SQL for changes to `schema`, which is how the database stands before the first of them.
Script render(Dialect dialect, const Changes& changes, const Schema& schema, RenderOptions options = {});

/// The SQL that builds all of a schema, with its objects, in an empty database.
std::vector<Statement> render_schema(Dialect dialect, const Schema& schema);

/// Columns can use types, sequences and functions, so whatever needs no table is made before them.
struct ObjectStatements {
  std::vector<Statement> before_tables;
  std::vector<Statement> after_tables;
};
/// The SQL for what `schema` has besides its tables and their enum types, unless `existing` has it.
ObjectStatements render_objects(Dialect dialect, const Schema& schema, const Schema& existing);

/// Those that an UPDATE of the table may fire.
std::vector<const Object*> triggers_on_update(Dialect dialect, const Schema& schema,
                                              const std::string& table);

/// A splitter with the dialect's rules.
Splitter make_splitter(Dialect dialect, Splitter::Visit visit);

}  // namespace varve
