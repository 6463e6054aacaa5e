// The part of the statement reader that looks inside queries. sql/effects.hpp declares it.

#include "base/values.hpp"
#include "sql/cursor.hpp"
#include "sql/effects.hpp"

namespace varve {
namespace {

struct ColumnUses {
  bool is_named = false;
  bool is_alias = false;            ///< The name follows AS, which then explains any other mention of it.
  std::vector<std::string> tables;  ///< Those after FROM and JOIN.
};

ColumnUses uses_of(std::string_view column, Cursor sql) {
  ColumnUses uses;
  for (Token previous; !sql.at_end();) {
    const Token token = sql.next();
    if (token.is_name() && (previous.is("FROM") || previous.is("JOIN"))) {
      uses.tables.push_back(value_of(sql.dialect(), token));
    } else if (token.is_name() && !sql.at("(") && value_of(sql.dialect(), token) == column) {
      (previous.is("AS") ? uses.is_alias : uses.is_named) = true;
    }
    previous = token;
  }
  return uses;
}

}  // namespace

std::vector<std::vector<std::string>> possible_owners_of(Dialect dialect, const Effects& statement,
                                                         std::string_view column) {
  const bool indexes =
      !statement.changes.empty() && statement.changes.front().is(Effect::Verb::create, Effect::Kind::index);
  if ((!indexes && !statement.changes_data()) || statement.sql.find(column) == std::string_view::npos)
    return {};

  Cursor sql(dialect, statement.sql);
  std::vector<std::vector<std::string>> owners;
  std::vector<std::string> in_scope{statement.table};
  if (sql.at_any({"INSERT", "REPLACE"})) {
    sql.skip_to({"(", "SELECT", "VALUES", "WITH"});
    if (contains(names_in(dialect, sql.parenthesized().value_or("")), column)) owners.push_back(in_scope);
    if (sql.at("VALUES")) return owners;
    in_scope.clear();
  } else if (indexes) {
    sql.skip_to({"("});
  }
  ColumnUses uses = uses_of(column, sql);
  append(in_scope, std::move(uses.tables));
  if (uses.is_named && !uses.is_alias && !in_scope.empty()) owners.push_back(std::move(in_scope));
  return owners;
}

}  // namespace varve
