#pragma once

// SQL for the framework's tables. It passes over what exists wherever the dialect has words for that.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/dialect.hpp"
#include "schema/schema.hpp"
#include "stacks/framework_tables.hpp"

namespace varve::stacks {

/// With its indexes.
std::vector<std::string> create_table_sql(Dialect dialect, const FrameworkTable& table);
std::vector<std::string> add_columns_sql(Dialect dialect, const std::string& table,
                                         const std::vector<FrameworkColumn>& columns);
std::string add_index_sql(Dialect dialect, const Table& table, const FrameworkIndex& index);
std::string add_user_key_sql(Dialect dialect, const std::string& table);
/// MySQL: turns a TIMESTAMP column into DATETIME.
std::string to_datetime_sql(const std::string& table, const Column& column);
std::string personal_client_sql(Dialect dialect, std::string_view secret);

/// MySQL has no ADD ... IF NOT EXISTS, so for any client but varve an addition is prepared only if the
/// catalog lacks the first thing that it adds. Any other statement comes back as it is.
std::vector<std::string> guarded_for_mysql(const std::string& statement);
/// The addition inside the first of those statements, "" for the others, and nothing for any other.
std::optional<std::string> guarded_addition(std::string_view statement);

}  // namespace varve::stacks
