#include "stacks/framework_sql.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/values.hpp"
#include "sql/cursor.hpp"
#include "sql/effects.hpp"
#include "sql/quote.hpp"

namespace varve::stacks {
namespace {

using Type = FrameworkColumn::Type;

std::string pick(Dialect dialect, std::string_view sqlite, std::string_view postgres,
                 std::string_view mysql) {
  if (dialect == Dialect::sqlite) return std::string(sqlite);
  return std::string(dialect == Dialect::postgres ? postgres : mysql);
}

std::string type_of(Dialect dialect, const FrameworkColumn& column) {
  constexpr std::string_view kSqliteId = "INTEGER PRIMARY KEY AUTOINCREMENT";
  switch (column.type) {
    case Type::id:
      return pick(dialect, kSqliteId, "SERIAL PRIMARY KEY", "INTEGER PRIMARY KEY AUTO_INCREMENT");
    case Type::big_id:
      return pick(dialect, kSqliteId, "BIGSERIAL PRIMARY KEY", "BIGINT PRIMARY KEY AUTO_INCREMENT");
    case Type::text:
      return "TEXT";
    case Type::integer:
      return "INTEGER";
    case Type::bigint:
      return "BIGINT";
    case Type::big_reference:
      return pick(dialect, "INTEGER", "BIGINT", "BIGINT");
    case Type::boolean:
      return "BOOLEAN";
    case Type::timestamp:
      return pick(dialect, "TIMESTAMP", "TIMESTAMP", "DATETIME");
    case Type::uuid:
      return pick(dialect, "TEXT", "UUID", "VARCHAR(255)");
    case Type::string:
      break;
  }
  return fmt::format("VARCHAR({})", column.length);
}

std::string default_of(Dialect dialect, std::string_view sql) {
  if (sql == "CURRENT_TIMESTAMP")
    return pick(dialect, sql, "(now() AT TIME ZONE 'utc')", "(UTC_TIMESTAMP())");
  if (sql == "true") return pick(dialect, "1", sql, "1");
  if (sql == "false") return pick(dialect, "0", sql, "0");
  return std::string(sql);
}

std::string definition_of(Dialect dialect, const FrameworkColumn& column) {
  std::string sql = quote_name(dialect, column.name) + " " + type_of(dialect, column);
  if (column.required) sql += " NOT NULL";
  if (!column.default_sql.empty()) sql += " DEFAULT " + default_of(dialect, column.default_sql);
  return sql;
}

/// MySQL indexes only a prefix of the columns that `is_text` names.
template <class IsText>
std::string mysql_index(const FrameworkIndex& index, IsText is_text) {
  const std::string parts = join(index.columns, ", ", [&](const std::string& column) {
    return quote_name(Dialect::mysql, column) + (is_text(column) ? "(255)" : "");
  });
  return fmt::format("{}INDEX {} ({})", index.unique ? "UNIQUE " : "", quote_name(Dialect::mysql, index.name),
                     parts);
}

std::string create_index(Dialect dialect, const std::string& table, const FrameworkIndex& index) {
  return fmt::format("CREATE {}INDEX IF NOT EXISTS {} ON {} ({})", index.unique ? "UNIQUE " : "",
                     quote_name(dialect, index.name), quote_name(dialect, table),
                     quote_names(dialect, index.columns));
}

std::string alter(Dialect dialect, const std::string& table, std::string_view clauses) {
  return fmt::format("ALTER TABLE {}{}{}", quote_name(dialect, table),
                     clauses.find('\n') == std::string_view::npos ? " " : "\n  ", clauses);
}

}  // namespace

std::vector<std::string> create_table_sql(Dialect dialect, const FrameworkTable& table) {
  std::vector<std::string> members;
  members.reserve(table.columns.size());
  for (const FrameworkColumn& column : table.columns) members.push_back(definition_of(dialect, column));
  if (!table.key.empty()) members.push_back(fmt::format("PRIMARY KEY ({})", quote_names(dialect, table.key)));
  if (!table.unique.empty())
    members.push_back(fmt::format("UNIQUE ({})", quote_names(dialect, table.unique)));

  const auto is_text = [&](const std::string& name) {
    return find_named(table.columns, name)->type == Type::text;
  };
  std::vector<std::string> statements(1);
  for (const FrameworkIndex& index : table.indexes) {
    if (dialect == Dialect::mysql) {
      members.push_back(mysql_index(index, is_text));
    } else {
      statements.push_back(create_index(dialect, table.name, index));
    }
  }
  statements.front() =
      fmt::format("CREATE TABLE IF NOT EXISTS {} (\n  {}\n){}", quote_name(dialect, table.name),
                  join(members, ",\n  "), pick(dialect, "", "", " ENGINE=InnoDB"));
  return statements;
}

std::vector<std::string> add_columns_sql(Dialect dialect, const std::string& table,
                                         const std::vector<FrameworkColumn>& columns) {
  const auto clause = [dialect](const FrameworkColumn& column) {
    return (dialect == Dialect::postgres ? "ADD COLUMN IF NOT EXISTS " : "ADD COLUMN ") +
           definition_of(dialect, column);
  };
  if (dialect == Dialect::mysql && !columns.empty())
    return {alter(dialect, table, join(columns, ",\n  ", clause))};
  std::vector<std::string> statements;
  statements.reserve(columns.size());
  for (const FrameworkColumn& column : columns) statements.push_back(alter(dialect, table, clause(column)));
  return statements;
}

std::string add_index_sql(Dialect dialect, const Table& table, const FrameworkIndex& index) {
  if (dialect != Dialect::mysql) return create_index(dialect, table.name, index);
  const auto is_text = [&](const std::string& name) {
    const Column* column = find_named(table.columns, name);
    return column != nullptr &&
           (column->type.kind == TypeKind::text || lower(column->type.name).ends_with("text"));
  };
  return alter(dialect, table.name, "ADD " + mysql_index(index, is_text));
}

std::string add_user_key_sql(Dialect dialect, const std::string& table) {
  const auto quoted = [dialect](std::string_view name) { return quote_name(dialect, name); };
  const std::string name = quoted(table + "_user_id_fk");
  std::string clauses = fmt::format("ADD CONSTRAINT {} FOREIGN KEY ({}) REFERENCES {} ({}) ON DELETE CASCADE",
                                    name, quoted("user_id"), quoted("users"), quoted("id"));
  if (dialect == Dialect::postgres)
    clauses = fmt::format("DROP CONSTRAINT IF EXISTS {},\n  {}", name, clauses);
  return alter(dialect, table, clauses);
}

std::string to_datetime_sql(const std::string& table, const Column& column) {
  std::string clause = fmt::format("MODIFY COLUMN {} DATETIME {}NULL",
                                   quote_name(Dialect::mysql, column.name), column.nullable ? "" : "NOT ");
  if (!column.default_sql.empty()) clause += " DEFAULT " + column.default_sql;
  if (!column.extra.empty()) clause += " " + column.extra;
  return alter(Dialect::mysql, table, clause);
}

std::string personal_client_sql(Dialect dialect, std::string_view secret) {
  return fmt::format(
      "INSERT INTO oauth_clients (name, secret, provider, redirect, personal_access_client, password_client, "
      "revoked) "
      "VALUES ('Personal Access Client', {0}, 'local', 'http://localhost', {1}, {2}, {2})",
      quote_text(dialect, secret), default_of(dialect, "true"), default_of(dialect, "false"));
}

std::vector<std::string> guarded_for_mysql(const std::string& statement) {
  const Effects effects = effects_of(Dialect::mysql, statement);
  if (effects.changes.empty() || effects.changes.front().verb != Effect::Verb::create) return {statement};
  const Effect& first = effects.changes.front();
  std::string_view place;
  if (first.kind == Effect::Kind::column) place = "columns WHERE column_name";
  if (first.kind == Effect::Kind::index) place = "statistics WHERE index_name";
  if (first.kind == Effect::Kind::constraint) place = "table_constraints WHERE constraint_name";
  if (place.empty()) return {statement};
  const auto quoted = [](std::string_view text) { return quote_text(Dialect::mysql, text); };
  return {fmt::format("SET @varve_addition = IF(EXISTS (\n  SELECT 1 FROM information_schema.{} = {}\n"
                      "    AND table_name = {} AND table_schema = DATABASE()\n), 'DO 0', {})",
                      place, quoted(first.name), quoted(effects.table), quoted(statement)),
          "PREPARE varve_addition FROM @varve_addition", "EXECUTE varve_addition"};
}

std::optional<std::string> guarded_addition(std::string_view statement) {
  const Cursor cursor(Dialect::mysql, statement);
  if (cursor.at_any({"PREPARE varve_addition", "EXECUTE varve_addition"})) return "";
  if (!cursor.at("SET @ varve_addition = IF (")) return std::nullopt;
  const std::vector<Token> tokens = tokenize(Dialect::mysql, statement);
  return value_of(Dialect::mysql, tokens[tokens.size() - 2]);
}

}  // namespace varve::stacks
