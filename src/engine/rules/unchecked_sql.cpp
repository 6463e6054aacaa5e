#include "engine/rules/unchecked_sql.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <vector>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "sql/cursor.hpp"
#include "sql/lexer.hpp"

namespace varve {
namespace {

/// A name or a symbol, in lower case.
struct Word {
  std::string text;
  bool in_string = false;
};

/// A trigger's arguments, and statements that are built at run time, name things inside strings. So those
/// of a `body` are read too.
std::vector<Word> words_of(Dialect dialect, const Object& object) {
  const bool only_body = capabilities_of(dialect).records_dependencies || object.kind == ObjectKind::table;
  const auto is_punctuation = [](char c) {
    return std::ispunct(static_cast<unsigned char>(c)) != 0 && c != '_';
  };
  std::vector<Word> words;
  for (const Token& token : tokenize(dialect, only_body ? object.body : object.definition)) {
    std::string value = lower(value_of(dialect, token));
    if (token.kind != Token::Kind::string) {
      words.push_back({std::move(value)});
    } else if (!object.body.empty()) {
      words.push_back({value, true});
      std::ranges::replace_if(value, is_punctuation, ' ');
      for (const Token& inner : tokenize(dialect, value)) words.push_back({value_of(dialect, inner), true});
    }
  }
  return words;
}

/// The word that comes `distance` before the one at `place`, or nothing.
std::string_view before(const std::vector<Word>& words, std::size_t place, std::size_t distance = 1) {
  return place >= distance ? std::string_view(words[place - distance].text) : "";
}

/// Where the words name the table, not counting a column of that name or the ON of the object's own trigger.
std::vector<std::size_t> places_of(const std::vector<Word>& words, const Object& object,
                                   const std::string& table) {
  const std::string name = lower(table);
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const bool attaches = object.table == table && before(words, i) == "on";
    const bool is_of_row =
        before(words, i) == "." && (before(words, i, 2) == "new" || before(words, i, 2) == "old");
    if (words[i].text == name && !attaches && !is_of_row && before(words, i) != "as") places.push_back(i);
  }
  return places;
}

/// A routine may take the table's rows as an argument, and a trigger may have them as transition tables.
bool is_given_rows_of(const Object& object, const std::string& table) {
  if (object.is_routine()) return contains(object.uses, ObjectId{ObjectKind::table, table});
  return object.table == table && object.definition.find(" REFERENCING ") != std::string::npos;
}

/// The table's name and its aliases.
std::vector<std::string> qualifiers_of(const std::vector<Word>& words, const std::vector<std::size_t>& places,
                                       const std::string& table) {
  std::vector<std::string> qualifiers{lower(table)};
  for (const std::size_t place : places) {
    const std::size_t alias = place + (place + 1 < words.size() && words[place + 1].text == "as" ? 2 : 1);
    if (alias < words.size()) qualifiers.push_back(words[alias].text);
  }
  return qualifiers;
}

/// The word before a name, or before its schema.
std::string_view before_name(const std::vector<Word>& words, std::size_t place) {
  return before(words, place, before(words, place) == "." ? 3 : 1);
}

/// Whether the name at `place` is the target of an INSERT that lists no columns.
bool is_filled_by_position(const std::vector<Word>& words, std::size_t place) {
  if (!contains(std::array{"into", "insert", "ignore", "replace"}, before_name(words, place))) return false;
  std::size_t next = place + 1;
  if (next < words.size() && words[next].text == "as") next += 2;
  if (next < words.size() && words[next].text == "(") ++next;
  return next < words.size() &&
         contains(std::array{"values", "value", "select", "with", "table", "overriding"}, words[next].text);
}

/// Whether one statement matches what a `*` gives with other columns, and names the table or has one of the
/// `qualifiers` before a `*`.
bool matches_up_a_star(const std::vector<Word>& words, const Object& object, const std::string& table,
                       const std::vector<std::string>& qualifiers) {
  const auto has = [&](std::string_view word) { return std::ranges::count(words, word, &Word::text) > 0; };
  const bool names_its_columns = object.is_view() && std::ranges::find(words, "(", &Word::text) <
                                                         std::ranges::find(words, "as", &Word::text);
  if (!names_its_columns && std::ranges::none_of(std::array{"insert", "union", "except", "intersect"}, has))
    return false;
  const bool reads_it = std::ranges::any_of(places_of(words, object, table), [&](std::size_t place) {
    return contains(std::array{"from", "join"}, before_name(words, place));
  });
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i].text != "*") continue;
    if (before(words, i) == "." && contains(qualifiers, before(words, i, 2))) return true;
    // The query around a derived table takes its columns by name, or has a `*` of its own.
    const bool is_derived = before(words, i, 2) == "(" &&
                            contains(std::array{"as", "from", "join", "exists"}, before(words, i, 3));
    if (reads_it && !is_derived && contains(std::array{"select", "distinct", ","}, before(words, i)))
      return true;
  }
  return false;
}

}  // namespace

bool follows_renames(Dialect dialect, const Object& object) {
  return capabilities_of(dialect).renames_reach_triggers && object.kind != ObjectKind::table;
}

std::string firing_event(Dialect dialect, const Object& trigger) {
  Cursor sql(dialect, trigger.definition);
  sql.skip_to({"BEFORE", "AFTER"});
  const std::string timing = upper(sql.next().text);
  return trigger.table + " " + timing + " " + upper(sql.next().text);
}

std::vector<const Object*> triggers_after(Dialect dialect, const Schema& schema, const Object& trigger) {
  std::vector<const Object*> later;
  bool is_past_it = false;
  for (const Object& other : schema.objects) {
    if (other.kind != ObjectKind::trigger || other.table != trigger.table ||
        firing_event(dialect, other) != firing_event(dialect, trigger))
      continue;
    if (is_past_it) later.push_back(&other);
    is_past_it = is_past_it || other.name == trigger.name;
  }
  return later;
}

bool may_use(Dialect dialect, const Object& object, const std::string& table) {
  return !places_of(words_of(dialect, object), object, table).empty();
}

bool may_use(Dialect dialect, const Object& object, const std::string& table, const std::string& column) {
  const std::vector<Word> words = words_of(dialect, object);
  const std::vector<std::size_t> places = places_of(words, object, table);
  const bool sees_table = !places.empty() || is_given_rows_of(object, table);
  const bool is_attached = object.table == table;
  std::vector<std::string> qualifiers = qualifiers_of(words, places, table);
  if (is_attached) append(qualifiers, {"new", "old"});
  const std::string name = lower(column);
  // A trigger's UPDATE OF comes before its ON.
  bool in_heading = object.body.empty();
  for (std::size_t i = 0; i < words.size(); ++i) {
    in_heading = in_heading && words[i].text != "on";
    if (words[i].text != name || before(words, i) == "as") continue;
    const bool is_qualified = before(words, i) == ".";
    if (is_qualified && contains(qualifiers, before(words, i, 2))) return true;
    // In a routine, a qualifier may also be a variable that holds one of the table's rows.
    if (sees_table && (!is_qualified || !object.body.empty())) return true;
    if (is_attached && (in_heading || words[i].in_string)) return true;
  }
  return false;
}

bool may_rely_on_column_order(Dialect dialect, const Object& object, const std::string& table,
                              bool is_its_trigger) {
  const std::vector<Word> words = words_of(dialect, object);
  const std::vector<std::size_t> places = places_of(words, object, table);
  if (std::ranges::any_of(places, [&](std::size_t place) { return is_filled_by_position(words, place); }))
    return true;
  std::vector<std::string> qualifiers = qualifiers_of(words, places, table);
  if (is_its_trigger) append(qualifiers, {"new", "old"});
  for (auto start = words.begin(); start != words.end();) {
    const auto end = std::ranges::find(std::next(start), words.end(), ";", &Word::text);
    if (matches_up_a_star({start, end}, object, table, qualifiers)) return true;
    start = end;
  }
  Cursor heading(dialect, object.is_routine() ? object.definition : std::string_view());
  heading.skip_to({"RETURNS"});
  return heading.accept_any({"RETURNS SETOF", "RETURNS"}) && heading.qualified_name().name == table &&
         heading.at("LANGUAGE SQL") && std::ranges::count(words, "*", &Word::text) == 0;
}

}  // namespace varve
