#pragma once

// A column's statements, with those of its enum type. `schema` is how things stand before the change.

#include <string>

#include "engine/common/ddl.hpp"
#include "engine/common/script.hpp"
#include "schema/change.hpp"

namespace varve::postgres {

/// Writes the table's name with its schema.
Ddl ddl_for(const Schema& schema, const std::string& table);

std::string column_sql(const Column& column);

/// Makes the column's enum type, unless it has none or the schema has it.
void provide_type(Script& script, const Schema& schema, const Column& column);
/// Drops the enum types of `before` that nothing in `after` uses.
void drop_unused_types(Script& script, const Table& before, const Schema& after);

void add_column(Script& script, const Schema& schema, const AddColumn& change);
void alter_column(Script& script, const Schema& schema, const AlterColumn& change);

/// The hazard of a statement that reads the whole table under a strong lock.
Hazard blocks_writes(const std::string& table);

}  // namespace varve::postgres
