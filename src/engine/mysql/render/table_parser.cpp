#include "engine/mysql/render/table_parser.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/common/clauses.hpp"
#include "engine/mysql/render/mysql.hpp"
#include "sql/quote.hpp"
#include "sql/scanner.hpp"

namespace varve::mysql {
namespace {

constexpr Dialect kMysql = Dialect::mysql;

bool is_integer(std::string_view type) { return type.ends_with("int") && !type.ends_with("point"); }

int to_int(std::string_view text) { return static_cast<int>(parse_integer(text).value_or(0)); }

ColumnType other_type(std::string name, std::string_view arguments, std::string_view modifiers) {
  if (!arguments.empty()) name += "(" + std::string(arguments) + ")";
  add_clause(name, modifiers);
  return {.kind = TypeKind::other, .name = std::move(name)};
}

/// The characters of an integer type's longest value.
std::string_view usual_width(std::string_view name, std::string_view modifiers) {
  const bool is_signed = modifiers.empty();
  if (name == "tinyint") return is_signed ? "4" : "3";
  if (name == "smallint") return is_signed ? "6" : "5";
  if (name == "mediumint") return is_signed ? "9" : "8";
  if (name == "bigint") return "20";
  return is_signed ? "11" : "10";
}

ColumnType read_type(Cursor& sql) {
  static constexpr std::array<std::pair<std::string_view, TypeKind>, 8> kPlain{{
      {"text", TypeKind::text},
      {"tinyint(1)", TypeKind::boolean},
      {"int", TypeKind::integer},
      {"bigint", TypeKind::bigint},
      {"double", TypeKind::double_precision},
      {"date", TypeKind::date},
      {"datetime", TypeKind::datetime},
      {"json", TypeKind::json},
  }};
  const std::string name = lower(sql.next().text);
  std::string_view arguments = sql.parenthesized().value_or("");
  const Token first_modifier = sql.peek();
  sql.accept_any({"unsigned zerofill", "unsigned", "zerofill"});
  const std::string_view modifiers = sql.text_from(first_modifier);

  if (name == "varchar") return {.kind = TypeKind::string, .size = to_int(arguments)};
  if (name == "enum") return {.kind = TypeKind::enumeration, .values = names_in(kMysql, arguments)};
  if (name == "decimal" && modifiers.empty()) {
    const std::vector<std::string_view> sizes = split(arguments, ',');
    return {.kind = TypeKind::decimal, .size = to_int(sizes.front()), .scale = to_int(sizes.back())};
  }
  // Only MariaDB still prints display widths.
  const bool is_flag = name == "tinyint" && arguments == "1" && modifiers.empty();
  const bool has_width = is_integer(name) && !is_flag && !modifiers.ends_with("zerofill");
  const int width = has_width && arguments != usual_width(name, modifiers) ? to_int(arguments) : 0;
  if (has_width || name == "year") arguments = {};

  ColumnType type = other_type(name, arguments, modifiers);
  for (const auto& [spelling, kind] : kPlain) {
    if (type.name == spelling) type = {.kind = kind};
  }
  type.display_width = {width};
  return type;
}

bool holds_numbers(const ColumnType& type) {
  using enum TypeKind;
  const std::string_view name = base_name(type);
  return contains(std::array{boolean, integer, bigint, double_precision, decimal}, type.kind) ||
         is_integer(name) || name == "float" || name == "double" || name == "decimal" || name == "year";
}

bool takes_only_expressions(const ColumnType& type) {
  const std::string_view name = base_name(type);
  return type.kind == TypeKind::text || type.kind == TypeKind::json || name.ends_with("text") ||
         name.ends_with("blob");
}

/// Takes a literal, a function call or an expression in parentheses.
std::string_view read_value(Cursor& sql) {
  const Token first = sql.peek();
  sql.accept("-");
  if (!sql.parenthesized()) {
    const Token word = sql.next();
    if (word.text.starts_with('_') && sql.peek().kind == Token::Kind::string) sql.next();
    sql.parenthesized();
  }
  return sql.text_from(first);
}

/// Both engines take this spelling, and MariaDB prints `current_timestamp()`.
std::optional<std::string> current_timestamp(std::string_view value) {
  Cursor sql(kMysql, value);
  if (!sql.accept_any({"CURRENT_TIMESTAMP", "now"})) return std::nullopt;
  const std::string digits(sql.parenthesized().value_or(""));
  if (!sql.at_end()) return std::nullopt;
  return digits.empty() ? "CURRENT_TIMESTAMP" : "CURRENT_TIMESTAMP(" + digits + ")";
}

/// MariaDB's JSON is LONGTEXT with a check. Any other check of a column is lost unless it is restated.
void add_column_check(Column& column, const std::string& expression) {
  if (column.type.name == "longtext" && expression == "json_valid(" + quote_name(kMysql, column.name) + ")") {
    column.type = {.kind = TypeKind::json};
    column.collation.clear();
  } else {
    add_clause(column.extra, "CHECK (" + expression + ")");
  }
}

void read_attribute(Cursor& sql, Column& column) {
  const Token first = sql.peek();
  if (sql.accept("NOT NULL")) {
    column.nullable = false;
  } else if (sql.accept_any({"CHARACTER SET", "COLLATE"})) {
    column.collation = sql.name();  // A collation comes last, and implies its character set.
  } else if (sql.accept("DEFAULT")) {
    column.default_sql = portable_default(column.type, read_value(sql));
  } else if (sql.accept("ON UPDATE")) {
    const std::string_view value = read_value(sql);
    add_clause(column.extra, "ON UPDATE " + current_timestamp(value).value_or(std::string(value)));
  } else if (sql.accept("AUTO_INCREMENT")) {
    column.auto_increment = true;
  } else if (sql.accept("INVISIBLE")) {
    column.invisible = true;
  } else if (sql.at("GENERATED ALWAYS AS (")) {
    sql.accept("GENERATED ALWAYS AS");
    column.generated = read_expression(sql);
    column.stored = !sql.accept("VIRTUAL") && sql.accept_any({"STORED", "PERSISTENT"});
  } else if (sql.accept("CHECK")) {
    add_column_check(column, read_expression(sql));
  } else if (!sql.accept("NULL")) {
    sql.skip();
    add_clause(column.extra, sql.text_from(first));
  }
}

Column read_column(Cursor& sql, std::string_view table_collation) {
  Column column{.name = sql.name(), .type = read_type(sql)};
  while (!sql.at_end()) read_attribute(sql, column);
  if (column.collation == table_collation) column.collation.clear();
  return column;
}

/// A B-tree is the default of every storage engine but MEMORY.
std::string read_index_options(Cursor& sql, const Table& table) {
  if (!table.options.starts_with("ENGINE=MEMORY")) sql.accept("USING BTREE");
  return std::string(sql.skip_to({}));
}

Index read_index(Cursor& sql, const Table& table) {
  Index index{.unique = sql.accept("UNIQUE")};
  if (!sql.at("KEY")) index.method = upper(sql.next().text);
  sql.accept("KEY");
  index.name = sql.name();
  index.parts = read_index_parts(sql);
  index.extra = read_index_options(sql, table);
  return index;
}

/// False for a constraint that a `Table` cannot hold.
bool read_constraint(Cursor& sql, const std::string& name, Table& table) {
  if (sql.accept("PRIMARY KEY")) {
    Index key{.name = "PRIMARY", .parts = read_index_parts(sql), .unique = true};
    key.extra = read_index_options(sql, table);
    const auto is_plain = [](const IndexPart& part) { return part.prefix == 0 && part.extra.empty(); };
    // A `PrimaryKey` cannot hold prefixes or DESC, and headers have a key with only a comment as an index.
    if (key.extra.starts_with("COMMENT") || !std::ranges::all_of(key.parts, is_plain)) {
      table.indexes.push_back(std::move(key));
    } else {
      table.primary_key = {.columns = columns_of(key), .extra = key.extra};
    }
    return true;
  }
  if (sql.accept("FOREIGN KEY")) {
    Cursor target = sql;
    target.skip();
    if (target.accept("REFERENCES") && !target.qualified_name().qualifier.empty()) return false;
    table.foreign_keys.emplace_back(read_foreign_key(sql)).name = name;
    return true;
  }
  if (!sql.accept("CHECK")) return false;
  table.checks.push_back(
      {.name = name, .expression = read_expression(sql), .extra = std::string(sql.skip_to({}))});
  return true;
}

std::string read_options(Cursor& sql) {
  std::string options(sql.skip_to({"AUTO_INCREMENT =", "PARTITION BY"}));
  if (sql.accept("AUTO_INCREMENT =")) sql.next();
  add_clause(options, sql.skip_to({"PARTITION BY"}));
  add_clause(options, sql.skip_to({}));
  return options;
}

std::string_view skip_to_definer(Cursor& sql) {
  return sql.skip_to(
      {"DEFINER", "SQL SECURITY", "VIEW", "TRIGGER", "AGGREGATE", "FUNCTION", "PROCEDURE", "EVENT"});
}

}  // namespace

ParsedTable parse_table(std::string_view statement, std::string_view collation) {
  const std::string text = portable(statement);
  Cursor sql(kMysql, text);
  sql.accept("CREATE TABLE");
  ParsedTable parsed{.table = {.name = sql.qualified_name().name}};
  Table& table = parsed.table;
  const std::string_view members = sql.parenthesized().value_or("");
  table.options = read_options(sql);
  for (const std::string_view definition : split_list(kMysql, members)) {
    Cursor item(kMysql, definition);
    if (item.peek().kind == Token::Kind::quoted_name) {
      table.columns.push_back(read_column(item, collation));
    } else if (item.at_any({"KEY", "UNIQUE KEY", "FULLTEXT KEY", "SPATIAL KEY", "VECTOR KEY"})) {
      table.indexes.push_back(read_index(item, table));
    } else if (const std::string name = item.accept("CONSTRAINT") ? item.name() : "";
               !read_constraint(item, name, table)) {
      parsed.constraints.push_back({.kind = ObjectKind::constraint,
                                    .name = name,
                                    .table = table.name,
                                    .definition = "ALTER TABLE " + quote_name(kMysql, table.name) + " ADD " +
                                                  std::string(definition)});
    }
  }
  return parsed;
}

std::string portable_default(const ColumnType& type, std::string_view sql) {
  const std::string_view value = unparenthesized(kMysql, sql);
  if (auto now = current_timestamp(value); now && !takes_only_expressions(type)) return std::move(*now);
  Cursor literal(kMysql, value);
  if (literal.at("NULL")) return {};
  const bool negative = literal.accept("-");
  const Token token = literal.next();
  const bool is_text = token.text.starts_with('\'') && !negative;
  const bool is_literal =
      literal.at_end() && (token.kind == Token::Kind::string || token.kind == Token::Kind::number);

  std::string text = is_literal && is_text ? quote_text(kMysql, value_of(kMysql, token)) : std::string(value);
  if (!is_literal || takes_only_expressions(type)) return "(" + text + ")";
  // MySQL prints a number in quotes.
  return is_text && holds_numbers(type) && value == sql ? value_of(kMysql, token) : text;
}

std::string portable(std::string_view sql, std::string_view database) {
  std::string text;
  while (!sql.empty()) {
    const Lexeme lexeme = scan(kMysql, sql);
    const Token token{.kind = lexeme.kind, .text = sql.substr(0, lexeme.size)};
    sql.remove_prefix(lexeme.size);
    const bool introducer = token.is("_utf8mb4") && sql.starts_with('\'');
    if (token.is_name() && !database.empty() && sql.starts_with('.') && value_of(kMysql, token) == database) {
      sql.remove_prefix(1);
    } else if (lexeme.role != Lexeme::Role::wrapper && !introducer) {
      text += token.text;
    }
  }
  return text;
}

void read_definer(std::string_view statement, Object& object) {
  Cursor sql(kMysql, statement);
  sql.next();
  sql.accept("ALGORITHM = UNDEFINED");
  object.definition = "CREATE";
  add_clause(object.definition, skip_to_definer(sql));
  if (sql.accept("DEFINER =")) {
    object.role = quote_name(kMysql, sql.name());
    if (sql.accept("@")) object.role += "@" + quote_name(kMysql, sql.name());
  }
  sql.accept("SQL SECURITY DEFINER");
  add_clause(object.definition, sql.skip_to({}));
}

std::string with_definer(const Object& object) {
  if (object.role.empty()) return object.definition;
  Cursor sql(kMysql, object.definition);
  const std::string start(skip_to_definer(sql));
  return start + " DEFINER = " + object.role + " " + std::string(sql.rest());
}

}  // namespace varve::mysql
