#pragma once

// This dialect's share of dialect/dialect.hpp, which says what each function does.

#include <string>

#include "schema/change.hpp"
#include "schema/plan.hpp"
#include "sql/ddl.hpp"
#include "sql/script.hpp"

namespace varve::postgres {

inline constexpr Ddl kDdl{Dialect::postgres};

Table physical_form(const PlanTable& plan);
std::string type_sql(const ColumnType& type);
std::string misfit_condition(const AlterColumn& change, const std::string& value);
/// The expression after USING that converts the column. Empty where an assignment is enough.
std::string conversion(const AlterColumn& change);
std::string create_enum(const std::string& name, const std::vector<std::string>& values);
Script render(const Changes& changes, Schema schema, RenderOptions options);

}  // namespace varve::postgres
