#pragma once

#include "schema/dialect.hpp"
#include "schema/logical_table.hpp"

namespace varve {

/// The part of `physical_form` that the engines share. The result has every member named, but it still has
/// logical types and no defaults. Its columns are in the order of `logical`.
Table lower_table(Dialect dialect, const LogicalTable& logical);

}  // namespace varve
