#include "stacks/missing_uuid.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/values.hpp"
#include "sql/cursor.hpp"
#include "stacks/framework_sql.hpp"
#include "stacks/live_catalog.hpp"

namespace varve::stacks {
namespace {

using TableNames = std::vector<std::string>;

struct Reading {
  bool names_uuid = false;
  bool defines_uuid = false;  ///< As an alias, which then explains any other mention.
  TableNames tables;          ///< Those after FROM and JOIN.
};

Reading read_rest(Cursor sql) {
  Reading reading;
  for (Token previous; !sql.at_end();) {
    const Token token = sql.next();
    const bool is_name = token.kind == Token::Kind::word || token.kind == Token::Kind::quoted_name;
    if (is_name && (previous.is("FROM") || previous.is("JOIN"))) {
      reading.tables.push_back(value_of(Dialect::sqlite, token));
    } else if (is_name && !sql.at("(") && value_of(Dialect::sqlite, token) == "uuid") {
      (previous.is("AS") ? reading.defines_uuid : reading.names_uuid) = true;
    }
    previous = token;
  }
  return reading;
}

/// For each place where the statement names `uuid`, the tables that could be meant.
std::vector<TableNames> scopes_of_uuid(std::string_view statement, const Effects& effects) {
  Cursor sql(Dialect::sqlite, statement);
  std::vector<TableNames> scopes;
  TableNames subject{effects.table};
  if (sql.at_any({"INSERT", "REPLACE"})) {
    sql.skip_to({"(", "SELECT", "VALUES", "WITH"});
    if (contains(names_in(Dialect::sqlite, sql.parenthesized().value_or("")), "uuid"))
      scopes.push_back(subject);
    if (sql.at("VALUES")) return scopes;
    subject.clear();
  } else if (sql.at("CREATE")) {
    sql.skip_to({"("});
  }
  Reading reading = read_rest(sql);
  append(subject, std::move(reading.tables));
  if (reading.names_uuid && !reading.defines_uuid && !subject.empty()) scopes.push_back(std::move(subject));
  return scopes;
}

}  // namespace

std::optional<Substitution> supply_missing_uuid(Connection& db, std::string_view statement,
                                                const Effects& effects) {
  const bool indexes =
      !effects.changes.empty() && effects.changes.front().is(Effect::Verb::create, Effect::Kind::index);
  if ((!indexes && !effects.changes_data()) || statement.find("uuid") == std::string_view::npos)
    return std::nullopt;

  TableNames lacking;
  const auto exists_without_uuid = [&db](const std::string& table) {
    const std::vector<std::string> columns = column_names(db, table);
    return !columns.empty() && !contains(columns, "uuid");
  };
  for (const TableNames& scope : scopes_of_uuid(statement, effects)) {
    if (std::ranges::all_of(scope, exists_without_uuid) && !contains(lacking, scope.front())) {
      lacking.push_back(scope.front());
    }
  }
  if (lacking.empty()) return std::nullopt;
  Substitution substitution{.reason =
                                fmt::format("`{}` first gains the column `uuid`", join(lacking, "` and `"))};
  for (const std::string& table : lacking) {
    append(substitution.statements, add_columns_sql(Dialect::sqlite, table, {uuid_column()}));
  }
  substitution.statements.emplace_back(statement);
  return substitution;
}

}  // namespace varve::stacks
