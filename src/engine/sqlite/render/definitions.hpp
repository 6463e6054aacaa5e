#pragma once

#include <string>

#include "engine/common/script.hpp"
#include "schema/schema.hpp"

namespace varve::sqlite {

/// With the keys of `table` that are on this column alone.
std::string column_sql(const Table& table, const Column& column);

/// The CREATE TABLE of `table`, under `name`.
std::string table_sql(const Table& table, const std::string& name);

/// Those that are not part of the table's own definition.
void create_indexes(Script& script, const Table& table);

}  // namespace varve::sqlite
