#pragma once

// Which parts of a table need which of its columns.

#include <string>

#include "schema/dialect.hpp"
#include "schema/expectation.hpp"

namespace varve {

/// The SQL of a generated column, a check, or an index's condition and parts.
std::string expressions_of(const Definition& part);

/// Whether a key, an index, a check or another column needs the column of its table.
bool is_built_on(Dialect dialect, const Definition& part, const std::string& column);

}  // namespace varve
