#include "source/typescript/pull/attribute_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "source/typescript/literals.hpp"
#include "source/typescript/names.hpp"
#include "sql/lexer.hpp"

namespace varve {
namespace {

constexpr std::size_t kLongestOneLiner = 80;

/// The logical type nearest to one that models lack, by the words in its name.
ColumnType nearest_type(const ColumnType& type) {
  if (type.kind != TypeKind::other) return type;
  const std::string name = lower(type.name);
  const auto has = [&name](std::string_view word) { return name.find(word) != std::string::npos; };
  const std::vector<std::string_view> sizes = split(std::string_view(name).substr(name.find('(') + 1), ',');
  const auto size_at = [&sizes](std::size_t position) {
    const std::string_view digits = position < sizes.size() ? trim(split(sizes[position], ')').front()) : "";
    return static_cast<int>(std::clamp<std::int64_t>(parse_integer(digits).value_or(0), 0, 1000));
  };
  if (has("[") || has("interval") || has("point") || has("enum(") || has("set("))
    return {.kind = TypeKind::text};
  if (has("bool")) return {.kind = TypeKind::boolean};
  if (has("int")) return {.kind = has("bigint") ? TypeKind::bigint : TypeKind::integer};
  if (has("char")) return {.kind = size_at(0) > 0 ? TypeKind::string : TypeKind::text, .size = size_at(0)};
  if (has("uuid")) return {.kind = TypeKind::string, .size = 36};
  if (has("timestamp") || has("datetime"))
    return {.kind = has("with time") ? TypeKind::timestamptz : TypeKind::datetime};
  if (has("date")) return {.kind = TypeKind::date};
  if (has("json")) return {.kind = TypeKind::json};
  if (has("floa") || has("doub") || has("real")) return {.kind = TypeKind::double_precision};
  if (has("dec") || has("numeric"))
    return {.kind = TypeKind::decimal, .size = size_at(0), .scale = size_at(1)};
  return {.kind = TypeKind::text};
}

/// SQLite keeps times as text and flags as integers. The name tells which, and the column is the same.
ColumnType intended_type(Dialect dialect, const Column& column) {
  if (!capabilities_of(dialect).type_affinity) return nearest_type(column.type);
  const bool names_flag = column.name.starts_with("is_") || column.name.starts_with("has_");
  if (column.type.kind == TypeKind::text && column.name.ends_with("_at")) return {.kind = TypeKind::datetime};
  if (column.type.kind == TypeKind::integer && names_flag) return {.kind = TypeKind::boolean};
  return nearest_type(column.type);
}

std::string validator_for(const ColumnType& type) {
  switch (type.kind) {
    case TypeKind::string:
      return fmt::format("schema.string().max({})", type.size);
    case TypeKind::enumeration:
      return fmt::format("schema.enum([{}])", join(type.values, ", ", script_string));
    case TypeKind::timestamptz:
      return "schema.timestampTz()";
    default:
      return fmt::format("schema.{}()", name_of(type.kind));
  }
}

/// The tokens of a default, without what engines wrap around a constant: `('a'::text)` or `(_utf8mb4'a')`.
std::vector<Token> bare_default(Dialect dialect, const Column& column) {
  const std::vector<Token> all = tokenize(dialect, column.default_sql);
  std::span<const Token> rest = all;
  while (rest.size() > 2 && rest.front().is("(") && rest.back().is(")"))
    rest = rest.subspan(1, rest.size() - 2);
  if (rest.size() == 2 && rest[0].text.starts_with('_')) rest = rest.subspan(1);
  const auto is_type_part = [](const Token& token) {
    return token.kind != Token::Kind::symbol ||
           token.text.find_first_not_of(":(),.") == std::string_view::npos;
  };
  const bool is_cast =
      rest.size() > 2 && rest[1].text.starts_with(':') && std::ranges::all_of(rest.subspan(1), is_type_part);
  if (is_cast) rest = rest.first(1);
  return {rest.begin(), rest.end()};
}

std::string constant_text(const std::string& value, TypeKind type) {
  const bool is_true = value == "1" || equal_ignoring_case(value, "true");
  const bool is_false = value == "0" || equal_ignoring_case(value, "false");
  if (type == TypeKind::boolean && (is_true || is_false)) return is_true ? "true" : "false";
  const bool is_numeric = type >= TypeKind::boolean && type <= TypeKind::decimal;
  const double number = models::parse_number(value);
  // A number of more than 15 digits would be rounded on its way through JavaScript.
  if (!is_numeric || value.empty() || value.size() > 15 || !std::isfinite(number))
    return script_string(value);
  return javascript_number(number);
}

/// Empty for none, and for an expression, which a model cannot state.
std::string default_text(Dialect dialect, const Column& column, TypeKind type) {
  const bool is_time = type == TypeKind::datetime || type == TypeKind::timestamptz;
  if (is_time && defaults_to_utc_now(dialect, column)) return "'UTC_TIMESTAMP'";
  const std::vector<Token> tokens = bare_default(dialect, column);
  if (tokens.size() == 1 && tokens[0].kind == Token::Kind::string) {
    const std::string value = value_of(dialect, tokens[0]);
    return value.find('\0') == std::string::npos ? constant_text(value, type) : "";
  }
  const std::string words =
      upper(replace_all(join(tokens, "", [](const Token& token) { return token.text; }), "()", ""));
  if (words == "NOW" || words == "CURRENT_TIMESTAMP") return "'CURRENT_TIMESTAMP'";
  if (words == "CURRENT_DATE" || words == "CURRENT_TIME") return script_string(words);
  const bool is_constant =
      words == "TRUE" || words == "FALSE" || (!words.empty() && std::isfinite(models::parse_number(words)));
  return is_constant ? constant_text(words, type) : "";
}

std::string foreign_key_text(const Table& table, const Column& column) {
  const ForeignKey* key = find_where(table.foreign_keys, [&column](const ForeignKey& each) {
    return each.columns == std::vector{column.name} && each.target_columns.size() == 1;
  });
  const bool polymorphic =
      find_named(table.columns, column.name.substr(0, column.name.size() - 2) + "type") != nullptr;
  // Left unsaid, a key would be inferred as soon as some model has a fitting name.
  if (key == nullptr || polymorphic) return "false";
  std::string text = "{ table: " + script_string(key->target);
  if (key->target_columns.front() != "id") text += ", column: " + script_string(key->target_columns.front());
  // A key of one column can list no other after SET NULL.
  const std::string action = lower(key->on_delete.substr(0, key->on_delete.find(" (")));
  if (!action.empty()) text += ", onDelete: " + script_string(action);
  if (!key->on_update.empty()) text += ", onUpdate: " + script_string(lower(key->on_update));
  return text + " }";
}

}  // namespace

std::string script_string(std::string_view text) {
  std::string quoted = json_quote(text);
  if (text.find('\'') != std::string_view::npos) return quoted;
  return "'" + replace_all(std::string_view(quoted).substr(1, quoted.size() - 2), "\\\"", "\"") + "'";
}

std::string attribute_key(const std::string& column) {
  if (column.empty() || models::snake(column) != column) return "";
  const std::string camel = column.substr(0, 1) + models::pascal("X" + column.substr(1)).substr(1);
  return models::snake(camel) == column ? camel : column;
}

bool defaults_to_utc_now(Dialect dialect, const Column& column) {
  const std::string words =
      lower(join(bare_default(dialect, column), "", [](const Token& token) { return token.text; }));
  if (words == "current_timestamp") return capabilities_of(dialect).clock_is_utc;
  constexpr auto kSpellings = std::to_array<std::string_view>(
      {"utc_timestamp", "utc_timestamp()", "now()attimezone'utc'", "timezone('utc',now())"});
  return contains(kSpellings, replace_all(words, "::text", ""));
}

std::string attribute_text(Dialect dialect, const Table& table, const Column& column, bool unique) {
  const ColumnType type = intended_type(dialect, column);
  std::vector<std::string> keys;
  if (unique) keys.emplace_back("unique: true");
  if (type.kind == TypeKind::double_precision) keys.emplace_back("type: 'double'");
  if (type.kind == TypeKind::decimal && type.size >= std::max(type.scale, 1) && type.scale >= 0) {
    keys.push_back(fmt::format("precision: {}, scale: {}", type.size, type.scale));
  }
  if (const std::string initial = default_text(dialect, column, type.kind); !initial.empty()) {
    keys.push_back("default: " + initial);
  }
  if (column.name.ends_with("_id")) keys.push_back("foreignKey: " + foreign_key_text(table, column));
  keys.push_back(
      fmt::format("validation: {{ rule: {}{} }}", validator_for(type), column.nullable ? "" : ".required()"));

  const std::string line = join(keys, ", ");
  if (line.size() <= kLongestOneLiner) return "{ " + line + " }";
  return "{\n      " + join(keys, ",\n      ") + ",\n    }";
}

}  // namespace varve
