#pragma once

// The formats in which `varve schema` shows tables to a person.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "schema/dialect.hpp"
#include "schema/outline.hpp"

namespace varve {

/// The tables for a person to read in a terminal.
std::string to_listing(const std::vector<TableOutline>& tables);

/// The tables as an entity diagram in Mermaid's language.
std::string to_mermaid(const std::vector<TableOutline>& tables);

/// What the next `generate` would do to a table or one of its columns.
enum class Pending : std::uint8_t { nothing, added, changed, removed };

struct DrawnTable {
  TableOutline table;  ///< Without a model, only the names of its columns are known.
  std::string owner;
  std::string file;                  ///< Of its model.
  std::vector<std::string> parents;  ///< The tables that it refers to.
  std::vector<std::string> migrations;
  Pending pending = Pending::nothing;
  std::map<std::string, Pending> pending_columns;
};

/// One HTML page that needs no other file and no network.
std::string to_page(const std::vector<DrawnTable>& tables, Dialect dialect);

}  // namespace varve
