#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/rules/rules.hpp"

namespace varve {

inline std::vector<std::string> split_statements(Dialect dialect, std::string_view sql) {
  std::vector<std::string> statements;
  Splitter splitter = make_splitter(
      dialect, [&statements](const SourceStatement& statement) { statements.emplace_back(statement.sql); });
  splitter.feed(sql);
  splitter.finish();
  return statements;
}

}  // namespace varve
