#include "engine/sqlite/render/table_parser.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/common/clauses.hpp"
#include "sql/expression.hpp"
#include "sql/quote.hpp"

namespace varve::sqlite {
namespace {

constexpr Dialect kSqlite = Dialect::sqlite;

Column* find_column(Table& table, std::string_view name) {
  return find_where(table.columns,
                    [name](const Column& column) { return equal_ignoring_case(column.name, name); });
}

/// Names ignore case, so a constraint may spell a column its own way.
void respell(Table& table, std::string& name) {
  if (const Column* column = find_column(table, name)) name = column->name;
}

void respell(Table& table, std::vector<IndexPart>& parts) {
  for (IndexPart& part : parts) {
    if (!part.expression.empty()) continue;
    // A quoted name that is no column is a string to SQLite.
    if (find_column(table, part.column) == nullptr) {
      part.expression = quote_text(kSqlite, std::exchange(part.column, {}));
    }
    respell(table, part.column);
  }
}

ColumnType read_type(Cursor& sql) {
  const std::string_view text =
      sql.skip_to({"CONSTRAINT", "PRIMARY", "NOT", "NULL", "UNIQUE", "CHECK", "DEFAULT", "COLLATE",
                   "REFERENCES", "GENERATED ALWAYS", "AS", "DEFERRABLE"});
  if (equal_ignoring_case(text, "TEXT")) return {.kind = TypeKind::text};
  if (equal_ignoring_case(text, "INTEGER")) return {.kind = TypeKind::integer};
  if (equal_ignoring_case(text, "REAL")) return {.kind = TypeKind::real};
  return {.kind = TypeKind::other, .name = std::string(text)};
}

std::string read_conflict_clause(Cursor& sql) {
  return sql.accept("ON CONFLICT") ? "ON CONFLICT " + upper(sql.next().text) : "";
}

std::string read_default(Cursor& sql) {
  if (sql.accept_any({"NULL", "( NULL )"})) return {};
  const Token first = sql.peek();
  sql.accept_any({"-", "+"});
  sql.skip();
  return std::string(sql.text_from(first));
}

/// The values of `column IN ('a', ...)`, if that is all that the expression says.
std::vector<std::string> listed_values(std::string_view expression, std::string_view column) {
  Cursor sql(kSqlite, expression);
  if (sql.peek().kind == Token::Kind::string || !equal_ignoring_case(sql.name(), column) ||
      !sql.accept("IN (")) {
    return {};
  }
  std::vector<std::string> values;
  do {
    if (!sql.peek().text.starts_with('\'')) return {};
    values.push_back(sql.name());
  } while (sql.accept(","));
  if (!sql.accept(")") || !sql.at_end()) return {};
  return values;
}

class TableParser {
 public:
  Table parse(std::string_view statement) {
    Cursor sql(kSqlite, statement);
    sql.skip_to({"TABLE"});
    sql.accept_any({"TABLE IF NOT EXISTS", "TABLE"});
    table_.name = sql.qualified_name().name;
    const std::string_view body = sql.parenthesized().value_or("");
    table_.options = sql.skip_to({});
    table_.remarks.value = comments_in(kSqlite, statement);
    const std::vector<std::string_view> items = split_list(kSqlite, body);
    table_.columns.reserve(items.size());
    for (const std::string_view text : items) {
      Cursor item(kSqlite, text);
      if (item.at_any({"CONSTRAINT", "PRIMARY", "UNIQUE", "CHECK", "FOREIGN"})) {
        // The commas between a table's constraints may be left out.
        while (!item.at_end()) read_table_constraint(item);
      } else {
        read_column(item);
      }
    }
    for (Column& column : table_.columns)
      column.says_not_null.value &=
          table_.primary_key.columns == std::vector{column.name} && is_integer(column.name);
    return std::move(table_);
  }

 private:
  void read_column(Cursor& sql) {
    Column& column = table_.columns.emplace_back(Column{.name = sql.name()});
    column.type = read_type(sql);
    while (!sql.at_end()) {
      const std::string name = sql.accept("CONSTRAINT") ? sql.name() : "";
      if (!read_column_constraint(sql, column, name)) read_attribute(sql, column);
    }
  }

  static void read_attribute(Cursor& sql, Column& column) {
    if (sql.accept("NOT NULL")) {
      column.nullable = false;
      column.says_not_null = {true};
      const std::string conflict = read_conflict_clause(sql);
      if (!conflict.empty()) add_clause(column.extra, "NOT NULL " + conflict);
    } else if (sql.accept("NULL")) {
      read_conflict_clause(sql);
    } else if (sql.accept("DEFAULT")) {
      column.default_sql = read_default(sql);
    } else if (sql.accept("COLLATE")) {
      column.collation = sql.name();
    } else if (sql.accept_any({"GENERATED ALWAYS AS", "AS"})) {
      column.generated = read_expression(sql);
      column.stored = !sql.accept("VIRTUAL") && sql.accept("STORED");
    } else {
      add_clause(column.extra, sql.next().text);
    }
  }

  bool read_column_constraint(Cursor& sql, Column& column, const std::string& name) {
    if (sql.accept("PRIMARY KEY")) {
      const bool descending = !sql.accept("ASC") && sql.accept("DESC");
      const std::string conflict = read_conflict_clause(sql);
      set_primary_key({{.column = column.name, .extra = descending ? "DESC" : ""}}, conflict,
                      sql.accept("AUTOINCREMENT"));
    } else if (sql.accept("UNIQUE")) {
      add_unique(name, {{.column = column.name}}, read_conflict_clause(sql));
    } else if (sql.accept("CHECK")) {
      add_column_check(column, {.name = name, .expression = read_expression(sql)});
    } else if (sql.accept("REFERENCES")) {
      ForeignKey& key = table_.foreign_keys.emplace_back(read_reference(sql));
      key.name = name;
      key.columns = {column.name};
    } else {
      return false;
    }
    return true;
  }

  void read_table_constraint(Cursor& sql) {
    const std::string name = sql.accept("CONSTRAINT") ? sql.name() : "";
    if (sql.accept("PRIMARY KEY")) {
      read_primary_key(sql);
    } else if (sql.accept("UNIQUE")) {
      std::vector<IndexPart> parts = read_index_parts(sql);
      add_unique(name, std::move(parts), read_conflict_clause(sql));
    } else if (sql.accept("CHECK")) {
      table_.checks.push_back({.name = name, .expression = read_expression(sql)});
      read_conflict_clause(sql);  // SQLite ignores it.
    } else if (sql.accept("FOREIGN KEY")) {
      ForeignKey& key = table_.foreign_keys.emplace_back(read_foreign_key(sql));
      key.name = name;
      for (std::string& column : key.columns) respell(table_, column);
    } else {
      sql.next();
    }
  }

  void read_primary_key(Cursor& sql) {
    Cursor inside = sql;
    inside.accept("(");
    const std::string first = inside.name();
    inside.accept_any({"ASC", "DESC"});
    const bool counts = inside.at("AUTOINCREMENT");
    std::vector<IndexPart> parts = read_index_parts(sql);
    // Written here, DESC does not stop an integer key from being the rowid, and so means nothing.
    if (counts || (parts.size() == 1 && is_integer(first))) parts = {{.column = first}};
    set_primary_key(std::move(parts), read_conflict_clause(sql), counts);
  }

  bool is_integer(std::string_view name) {
    const Column* column = find_column(table_, name);
    return column != nullptr && column->type.kind == TypeKind::integer;
  }

  void set_primary_key(std::vector<IndexPart> parts, const std::string& conflict, bool counts) {
    respell(table_, parts);
    const bool plain = conflict.empty() &&
                       std::ranges::all_of(parts, [](const IndexPart& part) { return part.extra.empty(); });
    if (parts.size() == 1 && is_integer(parts[0].column)) {
      Column& column = *find_column(table_, parts[0].column);
      if (!plain) {
        // A `PrimaryKey` cannot hold these words, and they change how the rowid behaves.
        for (const std::string& clause : {std::string("PRIMARY KEY"), parts[0].extra, conflict}) {
          add_clause(column.extra, clause);
        }
        if (counts) add_clause(column.extra, "AUTOINCREMENT");
        return;
      }
      column.nullable = false;
      column.auto_increment = counts;
    }
    table_.primary_key.columns = columns_of({.parts = parts});
    if (plain) return;
    add_unique("", std::move(parts), conflict);
    table_.indexes.back().method = kIndexOfKey;
  }

  void add_unique(const std::string& name, std::vector<IndexPart> parts, const std::string& conflict) {
    respell(table_, parts);
    table_.indexes.push_back(
        {.name = name, .parts = std::move(parts), .unique = true, .constraint = true, .extra = conflict});
  }

  void add_column_check(Column& column, Check check) {
    std::vector<std::string> values = listed_values(check.expression, column.name);
    if (column.type.kind == TypeKind::text && check.name.empty() && !values.empty()) {
      column.type = {.kind = TypeKind::enumeration, .values = std::move(values)};
    } else {
      table_.checks.push_back(std::move(check));
    }
  }

  Table table_;
};

}  // namespace

Table parse_table(std::string_view statement) { return TableParser().parse(statement); }

void add_parsed_index(Table& table, std::string_view statement) {
  Index index = parse_index(kSqlite, statement);
  respell(table, index.parts);
  table.indexes.push_back(std::move(index));
}

}  // namespace varve::sqlite
