#include "engine/rules/statements.hpp"

#include <utility>

#include "engine/rules/rules.hpp"

namespace varve {

Splitter make_splitter(Dialect dialect, Splitter::Visit visit) {
  return {dialect, rules_of(dialect).splitting_rules(), std::move(visit)};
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
