#pragma once

// Single questions to a live catalog, each far cheaper than introspection.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/session/connection.hpp"

namespace varve {

/// A column's name in the form in which the engine compares it: in lower case, unless case counts.
std::string comparable_name(Dialect dialect, std::string_view column);

/// The comparable names of the columns of a table or view. None when it does not exist.
std::vector<std::string> look_up_columns(Connection& db, const std::string& table);

/// Whether a new index of this table could not have this name, because something else has it.
bool is_index_name_taken(Connection& db, const std::string& table, const std::string& name);
/// Always false on an engine that cannot add a constraint to a table.
bool has_constraint(Connection& db, const std::string& table, const std::string& name);

struct KeyColumn {
  std::string name;
  std::string as_literal;  ///< SQL that gives a row's value as a literal.
  bool nullable = false;
  bool is_computed = false;  ///< The engine may give it another value when its row is updated.
};
/// The primary key of a table, by its name as a statement has it. Empty if it has none.
std::vector<KeyColumn> look_up_primary_key(Connection& db, std::string_view table);

/// The values of the enum that the SQL `type` names. Nothing if there is no such enum type.
std::optional<std::vector<std::string>> look_up_enum(Connection& db, std::string_view type);

/// Whether changing the column to the SQL `type` would fail because its default cannot be converted.
bool default_blocks_retyping(Connection& db, const std::string& table, const std::string& column,
                             std::string_view type);

}  // namespace varve
