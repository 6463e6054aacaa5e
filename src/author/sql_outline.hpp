#pragma once

#include "engine/session/connection.hpp"
#include "schema/declaration.hpp"
#include "schema/outline.hpp"

namespace varve {

/// Adds the declared tables and views to those of the models, and to those whatever the SQL gives them.
/// `db` has the declaration loaded.
void add_outlines(std::vector<TableOutline>& tables, const Declaration& declared, Connection& db);

}  // namespace varve
