#pragma once

// The engine's `Rules`, and the functions behind them, which engine/common/rules.hpp describes.

#include <string>

#include "engine/common/ddl.hpp"
#include "engine/common/rules.hpp"
#include "schema/change.hpp"
#include "schema/logical_table.hpp"

namespace varve::sqlite {

inline constexpr Ddl kDdl{Dialect::sqlite};

const Rules& rules();

std::unique_ptr<SplittingRules> splitting_rules();
Table physical_form(const LogicalTable& logical);
std::string type_sql(const ColumnType& type);
/// Whether both have integer, text or real affinity, and the same one.
bool same_affinity(const ColumnType& a, const ColumnType& b);
std::string misfit_condition(const AlterColumn& change, const std::string& value);
Script render(const Changes& changes, Schema schema);

}  // namespace varve::sqlite
