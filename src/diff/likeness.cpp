#include "diff/likeness.hpp"

#include <algorithm>

#include "engine/rules/rules.hpp"
#include "sql/expression.hpp"

namespace varve {

bool Likeness::same_sql(const std::string& a, const std::string& b) const {
  return strictness == Strictness::structure ? a.empty() == b.empty() : same_expression(dialect, a, b);
}

bool Likeness::same_type(const ColumnType& a, const ColumnType& b) const {
  if (a.kind == TypeKind::enumeration || b.kind == TypeKind::enumeration) return a.values == b.values;
  return a == b || (strictness != Strictness::exact && rules_of(dialect).stores_alike(a, b));
}

bool Likeness::same_shape(const Index& a, const Index& b) const {
  const auto same_part = [this](const IndexPart& x, const IndexPart& y) {
    // An engine takes an expression that is a bare column for that column.
    if (x.column.empty() != y.column.empty())
      return same_expression(dialect, x.column + x.expression, y.column + y.expression);
    return x.column == y.column && x.prefix == y.prefix && same_sql(x.expression, y.expression) &&
           same_sql(x.extra, y.extra);
  };
  return a.unique == b.unique && a.valid == b.valid && a.method == b.method && same_sql(a.where, b.where) &&
         std::ranges::equal(a.parts, b.parts, same_part) &&
         (strictness != Strictness::exact || (a.name == b.name && same_sql(a.extra, b.extra)));
}

bool Likeness::same_shape(const ForeignKey& a, const ForeignKey& b) const {
  const bool implied = a.target_columns.empty() || b.target_columns.empty();
  return a.columns == b.columns && a.target == b.target &&
         (implied || a.target_columns == b.target_columns) &&
         same_expression(dialect, a.on_delete, b.on_delete) && a.on_update == b.on_update &&
         (strictness != Strictness::exact || same_sql(a.extra, b.extra));
}

bool Likeness::same_shape(const Check& a, const Check& b) const {
  if (strictness == Strictness::structure) return a.name == b.name;
  return same_sql(a.expression, b.expression) && (strictness != Strictness::exact || a.extra == b.extra);
}

}  // namespace varve
