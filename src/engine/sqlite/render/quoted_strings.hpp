#pragma once

#include "schema/schema.hpp"

namespace varve::sqlite {

/// SQLite takes a double-quoted word that names no column for a string. This gives each such string in a
/// table's definition single quotes, so that it means the same wherever it is written again.
void requote_strings(Table& table);

}  // namespace varve::sqlite
