#pragma once

// A new column goes last, wherever it is declared. Only SQL that takes columns by position can tell.

#include "schema/change.hpp"
#include "schema/declaration.hpp"
#include "schema/dialect.hpp"

namespace varve {

/// Throws `cannot-migrate` if the changes, which led to `real`, leave a declared object relying on an order
/// of columns that its table does not have.
void require_order_where_it_counts(Dialect dialect, const Declaration& declared, const Schema& real,
                                   const Changes& changes);

}  // namespace varve
