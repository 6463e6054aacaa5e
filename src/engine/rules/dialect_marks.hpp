#pragma once

// Words that give away which engine some SQL was written for.

#include <optional>
#include <string_view>
#include <vector>

#include "schema/dialect.hpp"

namespace varve {

struct DialectMark {
  Dialect dialect = Dialect::sqlite;
  std::string_view words;  ///< A view into the SQL.
  /// MySQL knows SERIAL too, and Stacks has written CREATE TYPE into SQLite histories.
  std::optional<Dialect> also;

  [[nodiscard]] bool suits(Dialect wanted) const { return dialect == wanted || also == wanted; }
  /// Whether a history that holds it is taken to be of its dialect.
  [[nodiscard]] bool is_conclusive() const { return also != Dialect::sqlite; }
};

/// The marks outside comments and quotes, in order. `reading` decides only what a comment or a quote is.
std::vector<DialectMark> dialect_marks(Dialect reading, std::string_view sql);

}  // namespace varve
