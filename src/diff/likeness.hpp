#pragma once

// When two members of a table count as the same.

#include <cstdint>
#include <string>

#include "schema/dialect.hpp"
#include "schema/schema.hpp"

namespace varve {

enum class Strictness : std::uint8_t {
  /// An expression need only be there. For comparing what varve wrote with what an engine reports,
  /// since engines respell expressions.
  structure,
  /// Expressions must say the same too.
  meaning,
  /// So must the names of indexes, and the clauses that varve does not model.
  exact,
};

struct Likeness {
  Dialect dialect;
  Strictness strictness;

  [[nodiscard]] bool same_sql(const std::string& a, const std::string& b) const;
  /// The name of an enum's type does not count, and on SQLite only affinity does.
  [[nodiscard]] bool same_type(const ColumnType& a, const ColumnType& b) const;

  // Whatever they are called.
  [[nodiscard]] bool same_shape(const Index& a, const Index& b) const;
  [[nodiscard]] bool same_shape(const ForeignKey& a, const ForeignKey& b) const;
  [[nodiscard]] bool same_shape(const Check& a, const Check& b) const;
};

// Whether two stand for the same declaration. Tools name keys as they like, so a key goes by its columns.
inline bool same_identity(const Index& a, const Index& b) { return !a.name.empty() && a.name == b.name; }
inline bool same_identity(const Check& a, const Check& b) { return !a.name.empty() && a.name == b.name; }
inline bool same_identity(const ForeignKey& a, const ForeignKey& b) { return a.columns == b.columns; }

}  // namespace varve
