#pragma once

// The engine's `Rules`, and the functions behind them, which engine/common/rules.hpp describes.

#include <string>

#include "engine/common/ddl.hpp"
#include "engine/common/rules.hpp"
#include "schema/change.hpp"
#include "schema/logical_table.hpp"

namespace varve::mysql {

inline constexpr Ddl kDdl{Dialect::mysql};

const Rules& rules();

std::unique_ptr<SplittingRules> splitting_rules();
Table physical_form(const LogicalTable& logical);
std::string type_sql(const ColumnType& type);
/// The name of an `other` without its sizes and attributes.
std::string_view base_name(const ColumnType& type);
std::vector<TableFlaw> flaws_of(const Table& table);
void settle_collations(Schema& merged, const Schema& old, const Schema& wanted);
std::optional<std::string> reach_outside(std::string_view sql, const std::set<std::string>& elsewhere);
std::vector<std::string> with_guard(const std::string& statement);
std::optional<std::string> without_guard(std::string_view statement);
Script render(const Changes& changes, Schema schema, RenderOptions options);

}  // namespace varve::mysql
