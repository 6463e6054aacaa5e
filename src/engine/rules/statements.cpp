#include "engine/rules/statements.hpp"

#include <utility>

#include "engine/mysql/render/bodies.hpp"
#include "engine/postgres/render/bodies.hpp"
#include "engine/sqlite/render/bodies.hpp"

namespace varve {
namespace {

std::unique_ptr<BodyRules> body_rules(Dialect dialect) {
  if (dialect == Dialect::sqlite) return sqlite::body_rules();
  return dialect == Dialect::postgres ? postgres::body_rules() : mysql::body_rules();
}

}  // namespace

Splitter make_splitter(Dialect dialect, Splitter::Visit visit) {
  return {dialect, body_rules(dialect), std::move(visit)};
}

std::vector<std::string> split_statements(Dialect dialect, std::string_view sql) {
  std::vector<std::string> statements;
  Splitter splitter = make_splitter(
      dialect, [&statements](const SourceStatement& statement) { statements.emplace_back(statement.sql); });
  splitter.feed(sql);
  splitter.finish();
  return statements;
}

}  // namespace varve
