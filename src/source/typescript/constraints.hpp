#pragma once

#include "source/typescript/reader.hpp"

namespace varve::models {

/// Reads `indexes` and `checks`, and adds an index for each unique column. Column names are checked
/// only when `columns_known`, so that one mistake is not reported as many.
void read_constraints(Reader& reader, const Value& definition, bool columns_known);

/// The error for a reference to a column that `table` lacks.
Diagnostic unknown_column(const PlanTable& table, const std::string& column);

}  // namespace varve::models
