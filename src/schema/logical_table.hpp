#pragma once

// A table in no engine's terms. `physical_form` gives it the types, names and defaults of one.

#include <cstdint>
#include <string>
#include <vector>

#include "schema/schema.hpp"

namespace varve {

struct DefaultValue {
  enum class Kind : std::uint8_t { none, text, number, boolean, clock, utc_clock };
  Kind kind = Kind::none;
  std::string value;  ///< Of a boolean, "1" or "0". Of a clock, the standard keyword.
};

struct LogicalColumn {
  std::string name;
  ColumnType type;  ///< Of any kind but `other`.
  bool nullable = true;
  bool auto_increment = false;
  DefaultValue default_value;
};

struct LogicalTable {
  std::string name;
  std::vector<LogicalColumn> columns;
  std::vector<std::string> primary_key;
  std::vector<Index> indexes;            ///< Named as declared. See `index_name`.
  std::vector<ForeignKey> foreign_keys;  ///< Without names.
  std::vector<Check> checks;             ///< Named as declared.
};

}  // namespace varve
