#pragma once

// What holds of any text at all, in every dialect.

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/rules/rules.hpp"
#include "lint/reading.hpp"
#include "sql/cursor.hpp"
#include "sql/effects.hpp"
#include "sql/markers.hpp"
#include "sql/quote.hpp"
#include "sql/row_change.hpp"

namespace varve::fuzz {

inline void require(bool law) {
  if (!law) std::abort();
}

inline std::vector<std::pair<std::string, std::uint32_t>> split_in_pieces(Dialect dialect,
                                                                          std::string_view text,
                                                                          std::size_t size) {
  std::vector<std::pair<std::string, std::uint32_t>> statements;
  Splitter splitter = make_splitter(dialect, [&statements](const SourceStatement& statement) {
    require(!statement.sql.empty());
    statements.emplace_back(statement.sql, statement.line);
  });
  for (std::size_t at = 0; at < text.size(); at += size) splitter.feed(text.substr(at, size));
  splitter.finish();
  return statements;
}

inline void require_one_token(Dialect dialect, const std::string& quoted, std::string_view value) {
  Cursor sql(dialect, quoted);
  require(sql.name() == value && sql.at_end());
}

inline void read_as_statement(Dialect dialect, std::string_view sql) {
  effects_of(dialect, sql);
  tables_read_by(dialect, sql);
  rules_of(dialect).reach_outside(sql, {});
  changes_by(dialect, statements_within(dialect, sql, {}), {}, {});
  tables_emptied_by(dialect, sql, {});
  if (const std::optional<RowChange> change = row_change_in(dialect, sql)) {
    // A batch keeps all of the statement's own condition.
    require(change->limited_to("1 = 1").find(change->condition) != std::string::npos);
    static_cast<void>(change->reaches_every_row(dialect));
    static_cast<void>(change->picks_rows(dialect));
  }
}

inline void check_sql_laws(Dialect dialect, std::string_view text) {
  const char* previous_end = text.data();
  for (const Token& token : tokenize(dialect, text)) {
    require(token.text.data() >= previous_end);
    previous_end = token.text.data() + token.text.size();
    require(value_of(dialect, token).size() <= token.text.size());
  }
  require(previous_end <= text.data() + text.size());

  // How a file is cut into pieces changes nothing.
  const auto statements = split_in_pieces(dialect, text, text.size());
  require(statements == split_in_pieces(dialect, text, 1));
  for (const auto& [sql, line] : statements) read_as_statement(dialect, sql);
  marker_in(text);
  directive_in(text);

  // Quoted text stays text. SQLite spells a carriage return as an expression.
  require_one_token(dialect, quote_name(dialect, text), text);
  if (dialect != Dialect::sqlite || text.find('\r') == std::string_view::npos) {
    require_one_token(dialect, quote_text(dialect, text), text);
  }
}

}  // namespace varve::fuzz
