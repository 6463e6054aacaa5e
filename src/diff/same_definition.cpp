#include "diff/same_definition.hpp"

#include <algorithm>
#include <string>

#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/likeness.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/common/ddl.hpp"
#include "engine/common/respelling.hpp"
#include "engine/common/working_schema.hpp"
#include "schema/hazard.hpp"
#include "sql/cursor.hpp"

namespace varve {
namespace {

bool same_sql(Dialect dialect, std::string_view expected, std::string_view found) {
  return found == kAnySql || same_when_respelled(dialect, expected, found);
}

/// A constraint that is added online is validated by a later file, and some headers leave out a B-tree.
bool same_clauses(Dialect dialect, std::string_view expected, std::string_view found) {
  const auto essential = [](std::string_view sql) {
    return std::string(trim(replace_all(replace_all(sql, "NOT VALID", ""), "USING BTREE", "")));
  };
  return same_sql(dialect, essential(expected), essential(found));
}

bool same_names(Dialect dialect, const std::vector<std::string>& a, const std::vector<std::string>& b) {
  return capabilities_of(dialect).case_sensitive_names ? a == b
                                                       : std::ranges::equal(a, b, equal_ignoring_case);
}

bool same_index(Dialect dialect, const Index& expected, const Index& found) {
  const auto same_part = [dialect](const IndexPart& a, const IndexPart& b) {
    // An engine takes an expression that is a bare column for that column.
    const Ddl ddl{dialect};
    return same_sql(dialect, ddl.name(a.column) + a.expression, ddl.name(b.column) + b.expression) &&
           a.prefix == b.prefix && same_sql(dialect, a.extra, b.extra);
  };
  return expected.unique == found.unique && expected.constraint == found.constraint &&
         expected.method == found.method && std::ranges::equal(expected.parts, found.parts, same_part) &&
         same_sql(dialect, expected.where, found.where) && same_clauses(dialect, expected.extra, found.extra);
}

bool same_key(Dialect dialect, const ForeignKey& expected, const ForeignKey& found) {
  const bool implied = expected.target_columns.empty() || found.target_columns.empty();
  return same_names(dialect, expected.columns, found.columns) && expected.target == found.target &&
         (implied || same_names(dialect, expected.target_columns, found.target_columns)) &&
         same_sql(dialect, expected.on_delete, found.on_delete) && expected.on_update == found.on_update &&
         same_clauses(dialect, expected.extra, found.extra);
}

/// A column's `extra`, taken apart.
struct ColumnClauses {
  std::string_view others;
  std::string_view check;
};

ColumnClauses clauses_of(Dialect dialect, const Column& column) {
  Cursor sql(dialect, column.extra);
  const std::string_view others = sql.skip_to({"CHECK"});
  sql.accept("CHECK");
  return {others, sql.parenthesized().value_or("")};
}

}  // namespace

bool same_definition(Dialect dialect, const Definition& expected, const Definition& found) {
  return std::visit(
      Overloaded{
          [&](const PrimaryKey& a, const PrimaryKey& b) { return same_names(dialect, a.columns, b.columns); },
          [&](const Index& a, const Index& b) { return same_index(dialect, a, b); },
          [&](const ForeignKey& a, const ForeignKey& b) { return same_key(dialect, a, b); },
          [&](const Check& a, const Check& b) {
            return same_sql(dialect, a.expression, b.expression) && same_clauses(dialect, a.extra, b.extra);
          },
          [&](const TableOptions& a, const TableOptions& b) { return same_sql(dialect, a.sql, b.sql); },
          [&](const Object& a, const Object& b) {
            // Each database puts an extension where it likes.
            return a.kind == ObjectKind::extension || same_statement(dialect, a.definition, b.definition);
          },
          [](const auto&, const auto&) { return false; },
      },
      expected, found);
}

bool is_check_of(Dialect dialect, const Column& column, const Check& check) {
  return same_when_respelled(dialect, clauses_of(dialect, column).check, check.expression);
}

bool ColumnComparison::accepts(const Column& found, Impact impact) const {
  switch (impact) {
    case Impact::affect:
      return true;
    case Impact::edit_values:
      return enum_type_of(found) == enum_type_of(expected);
    case Impact::set_default:
      return accepts_default(found);
    case Impact::retype:
      return accepts_type(found) && accepts_collation(found) &&
             found.generated.empty() == expected.generated.empty();
    case Impact::remake:
    case Impact::drop:
    case Impact::lose:
      break;
  }
  return accepts_type(found) && accepts_collation(found) && accepts_default(found) &&
         accepts_the_rest(found, impact);
}

bool ColumnComparison::accepts_type(const Column& found) const {
  const auto has_type_of = [&](const Column& column) {
    const bool is_spelled_alike =
        found.type.kind == TypeKind::other && equal_ignoring_case(found.type.name, column.type.name);
    return is_spelled_alike || (Likeness{dialect, Strictness::meaning}.same_type(found.type, column.type) &&
                                enum_type_of(found) == enum_type_of(column));
  };
  if (has_type_of(expected)) return true;
  if (alteration == nullptr) return false;
  const bool moves_values = !alteration->renamed_values.empty();
  // Values go by way of text or of a wider enum, and the rows are checked again before the file goes on.
  if (partway)
    return has_type_of(outcome()) ||
           (is_textual(found.type) && (moves_values || expected.type != outcome().type));
  // Any other conversion would be made twice.
  return has_type_of(outcome()) && !moves_values && holds_every_value(expected.type, outcome().type) &&
         enum_type_of(found).empty();
}

bool ColumnComparison::accepts_collation(const Column& found) const {
  const auto has_collation_of = [&](const Column& column) {
    const auto usual = [](const std::string& name) { return replace_all(lower(name), "utf8_", "utf8mb3_"); };
    // A column that has its table's collation reports none, and so does MariaDB's JSON.
    return usual(found.collation) == usual(column.collation) ||
           (found.collation.empty() &&
            table.options.find("COLLATE=" + column.collation) != std::string::npos);
  };
  // Some headers have no collation for such a column.
  if (found.implies_collation.value && expected.collation.empty()) return true;
  return has_collation_of(expected) || has_collation_of(outcome()) ||
         (is_in_passing() && !alteration->renamed_values.empty()) ||
         (is_in_passing() && found.collation.empty());
}

bool ColumnComparison::accepts_default(const Column& found) const {
  const auto has_default_of = [&](const Column& column) {
    return same_sql(dialect, column.default_sql, found.default_sql) &&
           found.auto_increment == column.auto_increment;
  };
  return has_default_of(expected) || has_default_of(outcome()) ||
         (is_in_passing() && found.default_sql.empty() && !found.auto_increment);
}

bool ColumnComparison::accepts_the_rest(const Column& found, Impact impact) const {
  const bool same_nullability = found.nullable == expected.nullable || found.nullable == outcome().nullable ||
                                (is_in_passing() && found.nullable);
  const auto has_expression_of = [&](const Column& column) {
    return same_sql(dialect, column.generated, found.generated) && found.stored == column.stored;
  };
  if (!same_nullability || !(has_expression_of(expected) || has_expression_of(outcome()))) return false;
  if (is_in_passing() && found.extra.empty() && !found.invisible) return true;

  const ColumnClauses wanted = clauses_of(dialect, expected);
  const ColumnClauses live = clauses_of(dialect, found);
  const auto is_wanted_check = [&](const Check& check) { return is_check_of(dialect, expected, check); };
  // A check that MySQL keeps in the table is no part of the column there, but goes with it all the same.
  const bool same_check = same_sql(dialect, wanted.check, live.check) ||
                          (live.check.empty() && std::ranges::any_of(table.checks, is_wanted_check)) ||
                          (wanted.check.empty() && impact != Impact::remake);
  return found.invisible == expected.invisible && same_sql(dialect, wanted.others, live.others) && same_check;
}

}  // namespace varve
