#include "engine/common/clauses.hpp"

#include "base/text.hpp"

namespace varve {
namespace {

/// SQLite needs no parentheses around an expression, and takes a string for a name.
void read_sqlite_operand(Cursor& sql, IndexPart& part) {
  const Token first = sql.peek();
  sql.skip();
  sql.skip_to({"COLLATE", "ASC", "DESC"});
  const std::string_view operand = unparenthesized(sql.dialect(), sql.text_from(first));
  Cursor inside(sql.dialect(), operand);
  std::string name = inside.name();
  if (inside.at_end()) {
    part.column = std::move(name);
  } else {
    part.expression = operand;
  }
}

void read_operand(Cursor& sql, IndexPart& part) {
  if (sql.at("(")) {
    part.expression = read_expression(sql);
    return;
  }
  const Token first = sql.peek();
  std::string name = sql.qualified_name().name;
  const auto arguments = sql.parenthesized();
  if (arguments && sql.dialect() == Dialect::postgres) {
    part.expression = sql.text_from(first);
    return;
  }
  part.column = std::move(name);
  part.prefix = static_cast<int>(parse_integer(arguments.value_or("")).value_or(0));
}

std::string read_action(Cursor& sql) {
  if (sql.accept("NO ACTION") || (sql.dialect() == Dialect::mysql && sql.accept("RESTRICT"))) return {};
  std::string action = sql.accept("SET") ? "SET " : "";
  action += upper(sql.next().text);
  if (const auto columns = sql.parenthesized()) action += " (" + std::string(*columns) + ")";
  return action;
}

}  // namespace

void add_clause(std::string& clauses, std::string_view clause) {
  if (!clauses.empty() && !clause.empty()) clauses += ' ';
  clauses += clause;
}

std::vector<std::string> read_names(Cursor& sql) {
  return names_in(sql.dialect(), sql.parenthesized().value_or(""));
}

std::string read_expression(Cursor& sql) {
  return std::string(unparenthesized(sql.dialect(), sql.parenthesized().value_or("")));
}

std::vector<IndexPart> read_index_parts(Cursor& sql) {
  std::vector<IndexPart> parts;
  for (const std::string_view text : split_list(sql.dialect(), sql.parenthesized().value_or(""))) {
    Cursor item(sql.dialect(), text);
    IndexPart& part = parts.emplace_back();
    if (sql.dialect() == Dialect::sqlite) {
      read_sqlite_operand(item, part);
    } else {
      read_operand(item, part);
    }
    part.extra = item.skip_to({"ASC"});
  }
  return parts;
}

ForeignKey read_reference(Cursor& sql) {
  ForeignKey key{.target = sql.qualified_name().name};
  key.target_columns = read_names(sql);
  while (true) {
    const Token first = sql.peek();
    if (sql.accept("ON DELETE")) {
      key.on_delete = read_action(sql);
    } else if (sql.accept("ON UPDATE")) {
      key.on_update = read_action(sql);
    } else if (sql.accept_any({"MATCH", "INITIALLY"})) {
      sql.next();
      add_clause(key.extra, sql.text_from(first));
    } else if (sql.accept_any({"DEFERRABLE", "NOT DEFERRABLE", "NOT VALID", "NOT ENFORCED"})) {
      add_clause(key.extra, sql.text_from(first));
    } else {
      return key;
    }
  }
}

ForeignKey read_foreign_key(Cursor& sql) {
  std::vector<std::string> columns = read_names(sql);
  sql.accept("REFERENCES");
  ForeignKey key = read_reference(sql);
  key.columns = std::move(columns);
  return key;
}

Index parse_index(Dialect dialect, std::string_view statement) {
  Cursor sql(dialect, statement);
  Index index{.unique = sql.at("CREATE UNIQUE")};
  sql.skip_to({"INDEX"});
  sql.accept_any({"INDEX IF NOT EXISTS", "INDEX"});
  index.name = sql.qualified_name().name;
  sql.skip_to({"USING", "("});
  if (sql.accept("USING") && !sql.accept("btree")) index.method = sql.name();
  index.parts = read_index_parts(sql);
  index.extra = sql.skip_to({"WHERE"});
  if (sql.accept("WHERE")) index.where = unparenthesized(dialect, sql.skip_to({}));
  return index;
}

}  // namespace varve
