#include "engine/rules/built_on.hpp"

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "sql/expression.hpp"

namespace varve {

std::string expressions_of(const Definition& part) {
  if (const auto* column = std::get_if<Column>(&part)) return column->generated;
  if (const auto* check = std::get_if<Check>(&part)) return check->expression;
  const auto* index = std::get_if<Index>(&part);
  if (index == nullptr) return "";
  return index->where + join(index->parts, "", [](const IndexPart& each) { return " " + each.expression; });
}

bool is_built_on(Dialect dialect, const Definition& part, const std::string& column) {
  if (const auto* primary = std::get_if<PrimaryKey>(&part)) return contains(primary->columns, column);
  if (const auto* key = std::get_if<ForeignKey>(&part)) return contains(key->columns, column);
  if (const auto* index = std::get_if<Index>(&part)) {
    return reads(dialect, *index, column) ||
           (index->extra.starts_with("INCLUDE") && mentions(dialect, index->extra, column));
  }
  // Only MySQL lets a default read other columns.
  const auto* other = std::get_if<Column>(&part);
  if (other != nullptr && other->name != column && capabilities_of(dialect).restates_columns &&
      mentions(dialect, other->default_sql, column))
    return true;
  return mentions(dialect, expressions_of(part), column);
}

}  // namespace varve
