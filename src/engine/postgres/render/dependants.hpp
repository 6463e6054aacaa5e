#pragma once

// PostgreSQL changes no column's type while a view, trigger, policy or generated column uses it. These are
// dropped first, and made again afterwards with all that they had.

#include "engine/common/script.hpp"
#include "schema/change.hpp"

namespace varve::postgres {

/// Each database has its own roles, so a file reads the owner and the privileges as it runs. This adds the
/// statement that does so, and returns the one that gives them to the successor.
std::string remember_privileges(Script& script, const std::string& name, const std::string& sql_name,
                                bool is_routine);
/// The same for a view or a routine.
std::string remember_privileges(Script& script, const Object& object);

/// Adds the drops to `script`, and returns the statements that undo them.
Script set_dependants_aside(Script& script, const Schema& schema, const AlterColumn& change);

/// Gives a new index or constraint the comment and settings of the one that it replaces.
void restore_properties(Script& script, const Schema& schema, const std::string& table,
                        const std::string& name);

}  // namespace varve::postgres
