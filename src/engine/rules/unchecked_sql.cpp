#include "engine/rules/unchecked_sql.hpp"

#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "sql/lexer.hpp"

namespace varve {
namespace {

/// The words and symbols of an object's SQL, in lower case. Arguments and statements that are built at run
/// time name things inside strings, so those of a `body` are read too.
std::vector<std::string> words_of(Dialect dialect, const Schema& schema, const Object& object) {
  const bool reads_strings = !object.body.empty() || capabilities_of(dialect).triggers_call_functions;
  const std::string sql = unchecked_sql(dialect, schema, object);
  std::vector<std::string> words;
  for (const Token& token : tokenize(dialect, sql)) {
    const std::string value = value_of(dialect, token);
    if (token.kind != Token::Kind::string) {
      words.push_back(lower(value));
    } else if (reads_strings) {
      for (const Token& inner : tokenize(dialect, value)) words.push_back(lower(value_of(dialect, inner)));
    }
  }
  return words;
}

/// Where the words name the table, not counting a column of that name or the ON of the object's own trigger.
std::vector<std::size_t> places_of(const std::vector<std::string>& words, const Object& object,
                                   const std::string& table) {
  const std::string name = lower(table);
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string_view before = i > 0 ? std::string_view(words[i - 1]) : "";
    const bool attaches = object.table == table && before == "on";
    const bool is_of_row = before == "." && i > 1 && (words[i - 2] == "new" || words[i - 2] == "old");
    if (words[i] == name && !attaches && !is_of_row && before != "as") places.push_back(i);
  }
  return places;
}

}  // namespace

std::string unchecked_sql(Dialect dialect, const Schema& schema, const Object& object) {
  if (!capabilities_of(dialect).triggers_call_functions)
    return object.kind == ObjectKind::table ? object.body : object.definition;
  std::string sql = object.body;
  if (object.kind != ObjectKind::trigger) return sql;
  for (const Object& function : schema.objects) {
    if (contains(object.uses, function.id())) sql += "\n" + function.body;
  }
  return sql;
}

bool follows_renames(Dialect dialect, const Object& object) {
  return capabilities_of(dialect).renames_reach_triggers && object.kind != ObjectKind::table;
}

bool may_use(Dialect dialect, const Schema& schema, const Object& object, const std::string& table) {
  return !places_of(words_of(dialect, schema, object), object, table).empty();
}

bool may_use(Dialect dialect, const Schema& schema, const Object& object, const std::string& table,
             const std::string& column) {
  const std::vector<std::string> words = words_of(dialect, schema, object);
  const std::vector<std::size_t> places = places_of(words, object, table);
  const bool is_attached = object.table == table;
  std::vector<std::string> qualifiers{lower(table)};
  if (is_attached) append(qualifiers, {"new", "old"});
  for (const std::size_t place : places) {
    const std::size_t alias = place + (place + 1 < words.size() && words[place + 1] == "as" ? 2 : 1);
    if (alias < words.size()) qualifiers.push_back(words[alias]);
  }
  // A trigger's UPDATE OF comes before its ON. PostgreSQL records that use, but not what the arguments name.
  const auto own_clauses_end = capabilities_of(dialect).triggers_call_functions
                                   ? tokenize(dialect, object.body).size()
                                   : static_cast<std::size_t>(std::ranges::find(words, "on") - words.begin());
  const std::string name = lower(column);
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] != name || (i > 0 && words[i - 1] == "as")) continue;
    // In a routine, a qualifier may also be a variable that holds one of the table's rows.
    const bool is_qualified = i > 1 && words[i - 1] == ".";
    if (is_qualified && contains(qualifiers, words[i - 2])) return true;
    if (!places.empty() && (!is_qualified || !object.body.empty())) return true;
    if (is_attached && i < own_clauses_end) return true;
  }
  return false;
}

}  // namespace varve
