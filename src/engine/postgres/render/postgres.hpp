#pragma once

// This dialect's share of engine/rules/rules.hpp, which says what each function does.

#include <string>

#include "engine/common/ddl.hpp"
#include "engine/common/script.hpp"
#include "schema/change.hpp"
#include "schema/plan.hpp"

namespace varve::postgres {

inline constexpr Ddl kDdl{Dialect::postgres};

Table physical_form(const PlanTable& plan);
std::string type_sql(const ColumnType& type);
std::string create_enum(const std::string& name, const std::vector<std::string>& values);
Script render(const Changes& changes, Schema schema, RenderOptions options);

}  // namespace varve::postgres
