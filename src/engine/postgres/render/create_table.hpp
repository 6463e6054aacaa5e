#pragma once

#include "engine/common/script.hpp"
#include "schema/schema.hpp"

namespace varve::postgres {

/// With its indexes and constraints, and as a partition or an heir if it is one. Its enum types must exist.
void create_table(Script& script, const Table& table);

}  // namespace varve::postgres
