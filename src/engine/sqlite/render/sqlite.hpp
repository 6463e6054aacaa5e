#pragma once

// This dialect's share of engine/rules/rules.hpp, which says what each function does.

#include <string>

#include "engine/common/ddl.hpp"
#include "engine/common/script.hpp"
#include "schema/change.hpp"
#include "schema/plan.hpp"

namespace varve::sqlite {

inline constexpr Ddl kDdl{Dialect::sqlite};

Table physical_form(const PlanTable& plan);
std::string type_sql(const ColumnType& type);
std::string misfit_condition(const AlterColumn& change, const std::string& value);
Script render(const Changes& changes, Schema schema);

}  // namespace varve::sqlite
