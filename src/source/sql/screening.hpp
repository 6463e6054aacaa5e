#pragma once

// What a schema file may hold.

#include "base/diagnostic.hpp"
#include "sql/effects.hpp"

namespace varve {

enum class StatementRole : std::uint8_t {
  definition,
  privilege,
  setting,
  pragma,   ///< It is about the file or the connection.
  chatter,  ///< What a dump has around its definitions, and that says nothing of the schema.
};

/// Throws, without a location, for a statement that has no place in a schema.
StatementRole role_of(Dialect dialect, const Effects& statement);

}  // namespace varve
