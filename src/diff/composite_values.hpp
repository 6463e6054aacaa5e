#pragma once

// PostgreSQL converts a composite value through its text, which has no names.

#include "schema/change.hpp"
#include "schema/dialect.hpp"

namespace varve {

/// Throws `cannot-migrate` if a change would move a column's values from one attribute to another.
void require_attributes_in_place(Dialect dialect, const Changes& changes, const Schema& real,
                                 const Schema& target);

}  // namespace varve
