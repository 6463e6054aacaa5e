#pragma once

// The engine's `Rules`, and the functions behind them, which engine/common/rules.hpp describes.

#include <string>

#include "engine/common/ddl.hpp"
#include "engine/common/rules.hpp"
#include "schema/change.hpp"
#include "schema/logical_table.hpp"

namespace varve::postgres {

inline constexpr Ddl kDdl{Dialect::postgres};

const Rules& rules();

std::unique_ptr<SplittingRules> splitting_rules();
Table physical_form(const LogicalTable& logical);
std::string type_sql(const ColumnType& type);
std::string create_enum(const std::string& name, const std::vector<std::string>& values);
std::optional<std::string> reach_outside(std::string_view sql, const std::set<std::string>& elsewhere);
/// What comes before the first table when all of a schema is built.
std::vector<Statement> preamble(const Schema& schema);
Script render(const Changes& changes, Schema schema, RenderOptions options);

}  // namespace varve::postgres
