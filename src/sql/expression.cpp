#include "sql/expression.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "sql/cursor.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

/// The next use of the name; its text is empty when there is none.
Token next_use(Cursor& cursor, std::string_view name) {
  while (!cursor.at_end()) {
    const Token token = cursor.next();
    const bool called = token.kind == Token::Kind::word && cursor.at("(");
    if (token.is_name() && !called && equal_ignoring_case(value_of(cursor.dialect(), token), name))
      return token;
    if (token.is("::") || token.is("AS")) cursor.next();  // A type can have the name of a column.
  }
  return {};
}

}  // namespace

bool mentions(Dialect dialect, std::string_view sql, std::string_view name) {
  Cursor cursor(dialect, sql);
  return !next_use(cursor, name).text.empty();
}

bool mentions_table(Dialect dialect, std::string_view sql, std::string_view name) {
  return std::ranges::any_of(tokenize(dialect, sql), [&](const Token& token) {
    return token.is_name() && equal_ignoring_case(value_of(dialect, token), name);
  });
}

bool reads(Dialect dialect, const Index& index, std::string_view column) {
  return mentions(dialect, index.where, column) ||
         std::ranges::any_of(index.parts, [&](const IndexPart& part) {
           return part.column == column || mentions(dialect, part.expression, column);
         });
}

const Column* column_named_by(Dialect dialect, std::string_view sql, const Table& table) {
  if (sql.empty()) return nullptr;
  const auto found = std::ranges::find_if(table.columns, [&](const Column& column) {
    return same_expression(dialect, sql, quote_name(dialect, column.name));
  });
  return found != table.columns.end() ? &*found : nullptr;
}

bool is_volatile(Dialect dialect, std::string_view sql) {
  for (Cursor cursor(dialect, sql); !cursor.at_end(); cursor.next()) {
    if (cursor.at_any({"CURRENT_TIMESTAMP", "CURRENT_DATE", "CURRENT_TIME", "UTC_TIMESTAMP", "NOW (",
                       "CURDATE (", "SYSDATE (", "RAND (", "RANDOM (", "RANDOMBLOB (", "UUID (",
                       "GEN_RANDOM_UUID ("}) ||
        cursor.peek().text == "'now'") {
      return true;
    }
  }
  return false;
}

std::string with_renamed(Dialect dialect, std::string_view sql, std::string_view from, std::string_view to) {
  std::string result;
  std::size_t copied = 0;
  Cursor cursor(dialect, sql);
  for (Token use = next_use(cursor, from); !use.text.empty(); use = next_use(cursor, from)) {
    const auto at = static_cast<std::size_t>(use.text.data() - sql.data());
    result.append(sql.substr(copied, at - copied)).append(quote_name(dialect, to));
    copied = at + use.text.size();
  }
  return result.append(sql.substr(copied));
}

std::string with_type_renamed(Dialect dialect, std::string_view sql, std::string_view from,
                              std::string_view to) {
  std::string result;
  const char* copied = sql.data();
  for (Cursor cursor(dialect, sql); !cursor.at_end();) {
    if (!cursor.next().is("::") || value_of(dialect, cursor.peek()) != from || from == to) continue;
    result.append(copied, cursor.peek().text.begin()).append(quote_name(dialect, to));
    copied = cursor.next().text.end();
  }
  return result.append(copied, sql.end());
}

std::string bare(Dialect dialect, std::string_view sql) {
  return std::string(Cursor(dialect, sql).skip_to({}));
}

std::string comments_in(Dialect dialect, std::string_view sql) {
  std::string comments;
  if (sql.find("--") == std::string_view::npos && sql.find("/*") == std::string_view::npos) return comments;
  std::size_t end = 0;
  for (const Token& token : tokenize(dialect, sql)) {
    const auto start = static_cast<std::size_t>(token.text.data() - sql.data());
    comments += trim(sql.substr(end, start - end));
    end = start + token.text.size();
  }
  return comments.append(trim(sql.substr(end)));
}

std::string strings_in(Dialect dialect, std::string_view sql) {
  std::string lines;
  for (const Token& token : tokenize(dialect, sql)) {
    if (token.kind == Token::Kind::string) lines += value_of(dialect, token) + "\n";
  }
  return lines;
}

bool same_expression(Dialect dialect, std::string_view a, std::string_view b) {
  if (a == b) return true;
  const auto same_token = [dialect](const Token& x, const Token& y) {
    return x.is_name() && y.is_name() ? equal_ignoring_case(value_of(dialect, x), value_of(dialect, y))
                                      : x.text == y.text;
  };
  return std::ranges::equal(tokenize(dialect, unparenthesized(dialect, a)),
                            tokenize(dialect, unparenthesized(dialect, b)), same_token);
}

}  // namespace varve
