#include <algorithm>

#include "base/text.hpp"
#include "engine/sqlite/render/table_parser.hpp"
#include "sql/lexer.hpp"
#include "sql/quote.hpp"

namespace varve::sqlite {
namespace {

bool names_column(const Table& table, std::string_view name) {
  const auto is_it = [name](std::string_view other) { return equal_ignoring_case(name, other); };
  return is_it("rowid") || is_it("oid") || is_it("_rowid_") ||
         std::ranges::any_of(table.columns, is_it, &Column::name);
}

/// Not a function, a collation, a type, or a part of a qualified name.
bool stands_for_a_value(const std::vector<Token>& tokens, std::size_t at) {
  if (at > 0 && (tokens[at - 1].is(".") || tokens[at - 1].is("COLLATE") || tokens[at - 1].is("AS")))
    return false;
  return at + 1 == tokens.size() || !(tokens[at + 1].is("(") || tokens[at + 1].is("."));
}

template <class IsString>
void requote(std::string& expression, IsString is_string) {
  if (expression.find('"') == std::string::npos) return;
  const std::vector<Token> tokens = tokenize(Dialect::sqlite, expression);
  std::string requoted;
  std::string_view rest = expression;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (!tokens[at].text.starts_with('"') || !stands_for_a_value(tokens, at)) continue;
    const std::string word = value_of(Dialect::sqlite, tokens[at]);
    if (!is_string(word)) continue;
    const auto before = static_cast<std::size_t>(tokens[at].text.data() - rest.data());
    requoted.append(rest.substr(0, before)).append(quote_text(Dialect::sqlite, word));
    rest.remove_prefix(before + tokens[at].text.size());
  }
  expression = requoted.append(rest);
}

}  // namespace

void requote_strings(Table& table) {
  const auto names_nothing = [&table](std::string_view word) { return !names_column(table, word); };
  for (Column& column : table.columns) {
    requote(column.default_sql, [](std::string_view /*word*/) { return true; });
    requote(column.generated, names_nothing);
  }
  for (Check& check : table.checks) requote(check.expression, names_nothing);
  for (Index& index : table.indexes) {
    requote(index.where, names_nothing);
    for (IndexPart& part : index.parts) requote(part.expression, names_nothing);
  }
}

}  // namespace varve::sqlite
