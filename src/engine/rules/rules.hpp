#pragma once

// What each dialect does in its own folder, chosen by a `Dialect` value.

#include <string>

#include "engine/common/script.hpp"
#include "schema/change.hpp"
#include "schema/plan.hpp"

namespace varve {

/// The schema that a plan stands for in its dialect.
Schema physical_form(const Plan& plan);
Table physical_form(Dialect dialect, const PlanTable& table);

/// The SQL for changes to `schema`, which is how the database stands before the first of them.
Script render(Dialect dialect, const Changes& changes, const Schema& schema, RenderOptions options = {});

/// The SQL that builds all of a schema, with its objects, in an empty database.
std::vector<Statement> render_schema(Dialect dialect, const Schema& schema);

/// Columns can use types, sequences and functions, so whatever needs no table is made before them.
struct ObjectStatements {
  std::vector<Statement> before_tables;
  std::vector<Statement> after_tables;
};
/// The SQL for what `schema` has besides its tables and their enum types, unless `existing` has it.
ObjectStatements render_objects(Dialect dialect, const Schema& schema, const Schema& existing);

std::string type_sql(Dialect dialect, const ColumnType& type);

/// A condition that holds where the SQL `value`, of the column's old type and not NULL, would not fit
/// its new type or would be changed by it. Empty only when no value can.
std::string misfit_condition(Dialect dialect, const AlterColumn& change, const std::string& value);

}  // namespace varve
