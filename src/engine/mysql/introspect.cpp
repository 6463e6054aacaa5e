#include "engine/mysql/introspect.hpp"

#include <fmt/core.h>

#include <map>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/mysql/render/table_parser.hpp"
#include "engine/mysql/wide_characters.hpp"
#include "engine/session/catalog.hpp"
#include "sql/cursor.hpp"
#include "sql/quote.hpp"

namespace varve::mysql {
namespace {

/// Name, collation.
constexpr std::string_view kTables = R"(
SELECT table_name, table_collation FROM information_schema.tables
WHERE table_schema = DATABASE() AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED'))";

/// Kind, name, table, database; in an order in which they can be created, views among themselves aside.
constexpr std::string_view kObjects = R"(
SELECT kind, name, owner, DATABASE() FROM (
  SELECT IF(table_type = 'VIEW', 3, 1) AS stage, 0 AS turn, IF(table_type = 'VIEW', 'view', 'sequence') AS kind,
         CAST(table_name AS BINARY) AS name, CAST('' AS BINARY) AS owner
  FROM information_schema.tables WHERE table_schema = DATABASE() AND table_type IN ('VIEW', 'SEQUENCE')
UNION ALL
  SELECT 2, 0, IF(routine_type = 'FUNCTION', 'function', 'procedure'), CAST(routine_name AS BINARY), ''
  FROM information_schema.routines WHERE routine_schema = DATABASE() AND routine_type IN ('FUNCTION', 'PROCEDURE')
UNION ALL
  SELECT 4, action_order, 'trigger', CAST(trigger_name AS BINARY), CAST(event_object_table AS BINARY)
  FROM information_schema.triggers WHERE event_object_schema = DATABASE()
UNION ALL
  SELECT 5, 0, 'event', CAST(event_name AS BINARY), '' FROM information_schema.events WHERE event_schema = DATABASE()
) objects ORDER BY stage, owner, turn, name, kind)";

std::string show_create(Session& db, std::string_view kind, std::string_view name) {
  std::size_t column = 1;
  if (kind == "function" || kind == "procedure" || kind == "trigger") column = 2;
  if (kind == "event") column = 3;
  return field(
      db.query(fmt::format("SHOW CREATE {} {}", upper(kind), quote_name(Dialect::mysql, name))).at(0),
      column);
}

/// A view comes after every view whose name it mentions.
std::vector<Object> with_views_in_order(std::vector<Object> objects) {
  std::map<std::string, std::size_t> views;
  for (std::size_t i = 0; i < objects.size(); ++i) {
    if (objects[i].kind == "view") views[objects[i].name] = i;
  }
  std::vector<std::vector<std::size_t>> needs(objects.size());
  for (const auto& [name, position] : views) {
    for (Cursor sql(Dialect::mysql, objects[position].definition); !sql.at_end();) {
      if (sql.accept_any({".", "AS"}) && sql.peek().kind == Token::Kind::quoted_name) sql.next();
      const std::size_t* needed = find_in(views, value_of(Dialect::mysql, sql.next()));
      if (needed != nullptr) needs[position].push_back(*needed);
    }
  }
  return in_dependency_order(std::move(objects), needs);
}

std::vector<Object> read_objects(Session& db) {
  std::vector<Object> objects;
  for (const Row& row : db.query(kObjects)) {
    if (is_bookkeeping(field(row, 2))) continue;
    std::string statement = portable(show_create(db, field(row, 0), field(row, 1)), field(row, 3));
    // MySQL keeps the semicolon of a body that was sent with more statements after it.
    statement.erase(statement.find_last_not_of("; \t\n") + 1);
    objects.push_back({.kind = field(row, 0),
                       .name = field(row, 1),
                       .table = db.spelling_of(field(row, 2)),
                       .definition = without_definer(statement)});
  }
  return with_views_in_order(std::move(objects));
}

/// The collation of each table, by its name.
std::map<std::string, std::string> list_tables(Session& db, TableFilter wanted) {
  std::map<std::string, std::string> tables;
  if (wanted != nullptr && wanted->empty()) return tables;
  const std::string filter =
      wanted == nullptr ? "" : " AND table_name IN (" + quote_texts(Dialect::mysql, *wanted) + ")";
  for (const Row& row : db.query(std::string(kTables) + filter)) {
    if (!is_bookkeeping(field(row, 0))) tables[db.spelling_of(field(row, 0))] = field(row, 1);
  }
  return tables;
}

Schema read_schema(Session& db, TableFilter wanted) {
  Schema schema{.objects = read_objects(db)};
  for (const auto& [name, collation] : list_tables(db, wanted)) {
    ParsedTable parsed = parse_table(show_create(db, "table", name), collation);
    parsed.table.name = name;
    for (ForeignKey& key : parsed.table.foreign_keys) key.target = db.spelling_of(key.target);
    for (Object& constraint : parsed.constraints) constraint.table = name;
    restore_wide_characters(db, parsed.table);
    schema.tables[name] = std::move(parsed.table);
    append(schema.objects, std::move(parsed.constraints));
  }
  sort_members(schema);
  return schema;
}

}  // namespace

Schema introspect(Session& db) { return read_schema(db, nullptr); }

Schema introspect(Session& db, const std::vector<std::string>& tables) { return read_schema(db, &tables); }

std::vector<std::string> table_names(Session& db) {
  std::vector<std::string> names;
  for (const auto& [name, collation] : list_tables(db, nullptr)) names.push_back(name);
  return names;
}

}  // namespace varve::mysql
