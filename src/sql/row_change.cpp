#include "sql/row_change.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "sql/expression.hpp"

namespace varve {
namespace {

bool at_clause(const Cursor& sql) { return sql.at_any({"WHERE", "ORDER BY", "LIMIT", "RETURNING"}); }

/// Reads from after SET to the next clause.
void read_assignments(Cursor& sql, RowChange& change) {
  while (!sql.at_end() && !at_clause(sql) && !sql.at("FROM")) {
    for (Cursor target(sql.dialect(), sql.skip_to({"="})); !target.at_end();) {
      const Token token = target.next();
      if (token.is_name() && !target.at(".")) change.assigned.push_back(value_of(sql.dialect(), token));
    }
    while (!sql.at_end() && !at_clause(sql) && !sql.at("FROM") && !sql.accept(",")) {
      if (!sql.accept("DISTINCT FROM")) sql.skip();
    }
  }
}

}  // namespace

bool RowChange::reaches_every_row(Dialect dialect) const {
  const auto is_it = [&](std::string_view truth) { return same_expression(dialect, condition, truth); };
  return !joins && !Cursor(dialect, tail).reaches({"LIMIT"}) &&
         (condition.empty() || std::ranges::any_of(std::array{"true", "1", "1 = 1"}, is_it));
}

bool RowChange::picks_rows(Dialect dialect) const {
  Cursor sql(dialect, condition);
  if (sql.reaches({"OR"})) return false;
  while (!sql.at_end()) {
    Cursor term(dialect, sql.skip_to({"AND"}));
    sql.next();
    term.qualified_name();
    if (term.accept_any({"=", "IN ("}) && !term.peek().is_name() && !term.at("(")) return true;
  }
  return false;
}

std::string RowChange::limited_to(std::string_view range) const {
  if (condition.empty()) return fmt::format("{} WHERE {}", head, range);
  return fmt::format("{} WHERE ({}) AND {}", head, condition, range);
}

std::optional<RowChange> row_change_in(Dialect dialect, std::string_view statement) {
  Cursor sql(dialect, statement);
  const Token verb = sql.next();
  if (!verb.is("UPDATE") && !verb.is("DELETE")) return std::nullopt;
  if (sql.accept("OR")) sql.next();
  while (sql.accept_any({"LOW_PRIORITY", "QUICK", "IGNORE"})) {
  }
  // MySQL lets a DELETE name its table twice.
  if (verb.is("DELETE") && !sql.at("FROM")) sql.next();
  if (verb.is("DELETE") && !sql.accept("FROM")) return std::nullopt;
  if (syntax_of(dialect).only_keyword) sql.accept("ONLY");
  const Token first = sql.peek();
  RowChange change{.table = sql.qualified_name()};
  if (change.table.name.empty()) return std::nullopt;
  change.alias = change.table_sql = sql.text_from(first);
  if (sql.accept("AS") || (sql.peek().is_name() && !at_clause(sql) && !sql.at_any({"SET", "USING"})))
    change.alias = sql.next().text;

  if (verb.is("UPDATE") && !sql.accept("SET")) return std::nullopt;
  if (verb.is("UPDATE")) read_assignments(sql, change);
  change.joins = sql.accept_any({"FROM", "USING"});
  if (!change.joins && !sql.at_end() && !at_clause(sql)) return std::nullopt;
  sql.skip_to({"WHERE", "ORDER BY", "LIMIT", "RETURNING"});
  change.head = sql.text_from(verb);
  if (sql.accept("WHERE")) change.condition = sql.skip_to({"ORDER BY", "LIMIT", "RETURNING"});
  change.tail = sql.skip_to({});
  return change;
}

std::vector<std::string> tables_read_by(Dialect dialect, std::string_view sql) {
  std::vector<std::string> tables;
  bool has_list = false;  // Of tables, in which one may follow a comma.
  for (Cursor cursor(dialect, sql); !cursor.at_end();) {
    if (cursor.accept_any({"DISTINCT FROM", "DELETE FROM"})) continue;
    const Token token = cursor.next();
    const bool opens_list = token.is("FROM") || token.is("JOIN") || token.is("USING") || token.is("TABLE");
    has_list = has_list || opens_list;
    if (!opens_list && !(has_list && token.is(","))) continue;
    Cursor name = cursor;
    while (name.accept_any({"ONLY", "("})) {
    }
    tables.push_back(name.qualified_name().name);
  }
  return tables;
}

bool selects_from(Dialect dialect, std::string_view sql, std::string_view table) {
  return std::ranges::any_of(tables_read_by(dialect, sql),
                             [&](const std::string& each) { return equal_ignoring_case(each, table); });
}

}  // namespace varve
