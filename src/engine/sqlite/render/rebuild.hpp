#pragma once

// The two things that need foreign keys off. Both are guarded so that they are all or nothing under any
// runner, even the sqlite3 shell, which carries on after an error.

#include <span>
#include <string>

#include "engine/common/script.hpp"
#include "schema/change.hpp"

namespace varve::sqlite {

/// What the schema says that the table has.
Rebuild contents_of(const Schema& schema, const std::string& table);

/// Makes changes to one table by copying it, and follows them in `schema`. None may rename a column.
void rebuild(Script& script, std::span<const Change> changes, Schema& schema);

void drop_table(Script& script, const DropTable& change);

}  // namespace varve::sqlite
