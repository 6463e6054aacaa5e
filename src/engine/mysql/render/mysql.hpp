#pragma once

// This dialect's share of engine/rules/rules.hpp, which says what each function does.

#include <string>

#include "engine/common/ddl.hpp"
#include "engine/common/script.hpp"
#include "schema/change.hpp"
#include "schema/plan.hpp"

namespace varve::mysql {

inline constexpr Ddl kDdl{Dialect::mysql};

Table physical_form(const PlanTable& plan);
std::string type_sql(const ColumnType& type);
/// The name of an `other` without its sizes and attributes.
std::string_view base_name(const ColumnType& type);
Script render(const Changes& changes, Schema schema, RenderOptions options);

}  // namespace varve::mysql
