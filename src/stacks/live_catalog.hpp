#pragma once

// Single questions to a live catalog, each far cheaper than introspection.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/session/connection.hpp"

namespace varve::stacks {

/// A column's name in the form in which the dialect compares it.
std::string comparable(Dialect dialect, std::string_view column);

/// The comparable names of the columns of a table or view. None when it does not exist.
std::vector<std::string> column_names(Connection& db, const std::string& table);

/// Whether the name is taken for an index of this table. Only on MySQL has each table its own names.
bool has_index(Connection& db, const std::string& table, const std::string& name);
/// Not on SQLite.
bool has_constraint(Connection& db, const std::string& table, const std::string& name);

/// PostgreSQL: the values of the enum that the SQL `type` names, if it exists.
std::optional<std::vector<std::string>> enum_values(Connection& db, std::string_view type);
/// PostgreSQL: whether the column has a default that cannot follow it to the SQL `type`.
bool default_resists(Connection& db, const std::string& table, const std::string& column,
                     std::string_view type);

}  // namespace varve::stacks
