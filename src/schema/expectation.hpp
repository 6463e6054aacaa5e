#pragma once

// What a generated file records of the things that it touches, to be compared with the live database.

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "schema/schema.hpp"

namespace varve {

struct TableOptions {
  std::string sql;
  bool operator==(const TableOptions&) const = default;
};

/// One part of a table, or an object.
using Definition = std::variant<Column, PrimaryKey, Index, ForeignKey, Check, TableOptions, Object>;

/// What a file does to a part, which decides how much of its definition matters.
enum class Impact : std::uint8_t {
  retype,       ///< Converts a column's values, and keeps the rest of it.
  set_default,  ///< Replaces or drops a column's default, and keeps the rest.
  edit_values,  ///< Adds to or renames the values of a column's enum type, and keeps the others.
  remake,       ///< Writes all of its definition again.
  drop,         ///< By name, so it must be there.
  lose,         ///< It goes with something else, if it is there.
  affect,       ///< It stays, but may depend on what changes.
};

struct Expectation {
  Impact impact = Impact::remake;
  std::string table;  ///< By its name before the file runs, as are all names here. An object may have none.
  Definition definition;
  bool operator==(const Expectation&) const = default;
};
using Expectations = std::vector<Expectation>;

/// `column`, `foreign key`, `view` and so on.
std::string_view kind_of(const Definition& definition);
/// Empty for a primary key, for options, and for SQLite's unnamed constraints.
std::string_view name_of(const Definition& definition);

/// The columns, keys, indexes, checks and options.
std::vector<Definition> parts_of(const Table& table);

}  // namespace varve
