#include "diff/wording.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/same_definition.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/common/respelling.hpp"
#include "sql/cursor.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

/// In a view or a trigger, SQLite takes a name in double quotes that names nothing for a string.
enum class DoubleQuotes : std::uint8_t { name, may_be_string };

std::string reworded(Dialect dialect, std::string_view sql, DoubleQuotes quotes) {
  std::string text;
  bool names_table = false;
  for (const Token& token : tokenize(dialect, sql)) {
    if (!text.empty()) text += ' ';
    std::string word(token.text);
    if (token.is_name()) {
      const bool keeps_case = (names_table && capabilities_of(dialect).case_sensitive_tables) ||
                              (quotes == DoubleQuotes::may_be_string && token.text.starts_with('"'));
      word = keeps_case ? value_of(dialect, token) : lower(value_of(dialect, token));
      if (word.empty() || is_digit(word.front()) || !std::ranges::all_of(word, is_word_character))
        word = quote_name(dialect, word);
    }
    text += word;
    names_table = token.is("FROM") || token.is("JOIN") || token.is("INTO") || token.is("UPDATE");
  }
  return text;
}

/// For an engine that keeps a table's text as it was written.
Definition reworded(Dialect dialect, Definition part) {
  const auto reword = [dialect](auto&... sql) { ((sql = plain_wording(dialect, sql)), ...); };
  const auto fold = [](std::string& name) { name = lower(name); };
  std::visit(Overloaded{
                 [&](Column& column) {
                   reword(column.type.name, column.collation, column.generated, column.extra);
                   // Any other bare word there is a string.
                   const Cursor value(dialect, column.default_sql);
                   if (!value.peek().is_name() ||
                       value.at_any({"TRUE", "FALSE", "CURRENT_TIMESTAMP", "CURRENT_DATE", "CURRENT_TIME"}))
                     reword(column.default_sql);
                 },
                 [&](Index& index) {
                   fold(index.name);
                   reword(index.where, index.extra);
                   for (IndexPart& each : index.parts) reword(each.expression, each.extra);
                 },
                 [&](ForeignKey& key) {
                   fold(key.name);
                   std::ranges::for_each(key.target_columns, fold);
                   reword(key.extra);
                 },
                 [&](Check& check) {
                   fold(check.name);
                   reword(check.expression);
                 },
                 [&](TableOptions& options) { reword(options.sql); },
                 [](const auto&) {},
             },
             part);
  return part;
}

/// The files leave out the settings that they do not care about.
bool has_settings_of(const Object& real, const Object& declared) {
  return real.role == declared.role && std::ranges::includes(real.session, declared.session);
}

bool objects_worded_alike(Dialect dialect, const Object& declared, const Object& real) {
  if (!has_settings_of(real, declared)) return false;
  // The catalog's statement names no version.
  if (const std::size_t version = declared.definition.find(" VERSION '");
      declared.kind == ObjectKind::extension)
    return declared.definition.substr(0, version) == real.definition && declared.shape == real.shape;
  if (declared.definition == real.definition) return true;
  return !capabilities_of(dialect).records_dependencies &&
         reworded(dialect, declared.definition, DoubleQuotes::may_be_string) ==
             reworded(dialect, real.definition, DoubleQuotes::may_be_string);
}

}  // namespace

std::string plain_wording(Dialect dialect, std::string_view sql) {
  return reworded(dialect, sql, DoubleQuotes::name);
}

bool worded_alike(Dialect dialect, const Definition& a, const Definition& b) {
  if (const auto* object = std::get_if<Object>(&a))
    return objects_worded_alike(dialect, *object, std::get<Object>(b));
  const auto* column = std::get_if<Column>(&a);
  if (column != nullptr) {
    const auto& other = std::get<Column>(b);
    if (column->says_not_null.value != other.says_not_null.value ||
        column->type.display_width.value != other.type.display_width.value)
      return false;
  }
  return a == b || (capabilities_of(dialect).keeps_sql_text && reworded(dialect, a) == reworded(dialect, b));
}

bool may_be_reprint(Dialect dialect, const Definition& given, const Definition& printed) {
  if (name_of(given) != name_of(printed) || capabilities_of(dialect).keeps_sql_text) return false;
  if (const auto* object = std::get_if<Object>(&given)) {
    const auto& other = std::get<Object>(printed);
    const bool is_extension = object->kind == ObjectKind::extension;
    return has_settings_of(other, *object) && (!is_extension || object->shape == other.shape) &&
           same_statement(dialect, object->definition, other.definition);
  }
  const auto* column = std::get_if<Column>(&given);
  if (column == nullptr) {
    const auto is_valid = [](const Definition& part) {
      return !std::holds_alternative<Index>(part) || std::get<Index>(part).valid;
    };
    return is_valid(given) == is_valid(printed) && same_definition(dialect, given, printed);
  }
  Column rest = std::get<Column>(printed);
  for (std::string Column::* sql : {&Column::default_sql, &Column::generated, &Column::extra}) {
    if (same_when_respelled(dialect, column->*sql, rest.*sql)) rest.*sql = column->*sql;
  }
  return are_identical(*column, rest);
}

}  // namespace varve
