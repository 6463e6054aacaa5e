#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/mysql/render/table_parser.hpp"
#include "engine/mysql/session.hpp"
#include "engine/session/catalog.hpp"
#include "schema/dependencies.hpp"
#include "sql/cursor.hpp"
#include "sql/quote.hpp"

namespace varve::mysql {
namespace {

/// Name, collation.
constexpr std::string_view kTables = R"(
SELECT table_name, table_collation FROM information_schema.tables
WHERE table_schema = DATABASE() AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED'))";

/// Kind, name and table; then the session's database, account and collation. Triggers are in firing order.
constexpr std::string_view kObjects = R"(
SELECT kind, name, owner, DATABASE(), CURRENT_USER(), @@collation_connection FROM (
  SELECT 0 AS turn, IF(table_type = 'VIEW', 'view', 'sequence') AS kind,
         CAST(table_name AS BINARY) AS name, CAST('' AS BINARY) AS owner
  FROM information_schema.tables WHERE table_schema = DATABASE() AND table_type IN ('VIEW', 'SEQUENCE')
UNION ALL
  SELECT 0, LOWER(routine_type), CAST(routine_name AS BINARY), ''
  FROM information_schema.routines WHERE routine_schema = DATABASE()
UNION ALL
  SELECT action_order, 'trigger', CAST(trigger_name AS BINARY), CAST(event_object_table AS BINARY)
  FROM information_schema.triggers WHERE event_object_schema = DATABASE()
UNION ALL
  SELECT 0, 'event', CAST(event_name AS BINARY), '' FROM information_schema.events WHERE event_schema = DATABASE()
) objects ORDER BY owner, turn, name, kind)";

Row show_create(Session& db, std::string_view kind, std::string_view name) {
  return db.query(fmt::format("SHOW CREATE {} {}", upper(kind), quote_name(Dialect::mysql, name))).at(0);
}

/// Where SHOW CREATE gives the statement. The character set and the collation of its session come next.
std::size_t statement_column(ObjectKind kind) {
  if (kind == ObjectKind::view || kind == ObjectKind::sequence) return 1;
  return kind == ObjectKind::event ? 3 : 2;
}

/// An event that names no start gets the moment of its creation, which differs in every database.
void forget_moment_of_creation(Session& db, Object& event) {
  const std::string start = db.value(fmt::format(
      "SELECT starts FROM information_schema.events WHERE event_schema = DATABASE() AND event_name = {} AND "
      "abs(timestampdiff(SECOND, convert_tz(starts, time_zone, @@time_zone), created)) < 3",
      quote_text(Dialect::mysql, event.name)));
  if (!start.empty())
    event.definition = replace_all(event.definition, fmt::format(" STARTS '{}'", start), "");
}

/// `row` is of `kObjects`.
Object read_object(Session& db, const Row& row) {
  Object object{.kind = parse_object_kind(field(row, 0)),
                .name = field(row, 1),
                .table = db.spelling_of(field(row, 2))};
  if (object.kind == ObjectKind::unsupported)
    return {.kind = object.kind, .name = field(row, 0) + " " + object.name};
  object.identity = upper(field(row, 0)) + " " + quote_name(Dialect::mysql, object.name);
  const Row shown = show_create(db, field(row, 0), object.name);
  const std::size_t column = statement_column(object.kind);
  // An account that may call a routine need not be allowed to read it.
  if (!shown.at(column))
    return {.kind = ObjectKind::unsupported, .name = object.title() + ", which this account may not read"};

  std::string statement = portable(field(shown, column), field(row, 3));
  // MySQL keeps the semicolon of a body that was sent with more statements after it.
  statement.erase(statement.find_last_not_of("; \t\n") + 1);
  read_definer(statement, object);
  if (replace_all(object.role, "`", "") == field(row, 4)) object.role.clear();
  if (object.kind == ObjectKind::sequence) return object;

  const auto note = [&](const char* variable, std::string_view value) {
    object.session[variable] = quote_text(Dialect::mysql, value);
  };
  if (field(shown, column + 2) != field(row, 5)) note("collation_connection", field(shown, column + 2));
  if (object.kind == ObjectKind::view) return object;
  std::vector<std::string_view> modes = split(field(shown, 1), ',');
  std::erase(modes, "NO_AUTO_CREATE_USER");  // It means nothing here, and MySQL refuses it.
  note("sql_mode", join(modes, ","));
  if (object.kind == ObjectKind::event) {
    note("time_zone", field(shown, 2));
    forget_moment_of_creation(db, object);
  }

  Cursor code(Dialect::mysql, object.definition);
  if (object.kind == ObjectKind::trigger) code.skip_to({"FOR EACH ROW"});
  object.body = code.rest();
  return object;
}

/// An account may be denied the list.
void add_grantees(Session& db, std::vector<Object>& objects) {
  const auto rows = db.try_query(
      "SELECT lower(routine_type), routine_name, concat_ws('@', user, nullif(host, '')) AS account FROM "
      "mysql.procs_priv "
      "WHERE db = DATABASE() HAVING account <> CURRENT_USER() ORDER BY account");
  for (const Row& row : rows.value_or(std::vector<Row>())) {
    for (Object& object : objects) {
      if (name_of(object.kind) == field(row, 0) && equal_ignoring_case(object.name, field(row, 1)))
        object.grantees.push_back(field(row, 2));
    }
  }
}

std::vector<Object> read_objects(Session& db) {
  std::vector<Object> objects;
  for (const Row& row : db.query(kObjects)) {
    if (!is_bookkeeping(field(row, 2))) objects.push_back(read_object(db, row));
  }
  if (objects.empty()) return objects;
  if (std::ranges::any_of(objects, &Object::is_routine)) add_grantees(db, objects);
  RelationNames relations;
  for (const std::string& table : db.table_names()) relations[lower(table)] = table;
  for (const Object& object : objects) {
    if (object.is_view()) relations[lower(object.name)] = object.name;
  }
  for (Object& object : objects) {
    if (object.is_view()) object.uses = relations_named_in(Dialect::mysql, object, relations);
  }
  return in_dependency_order(std::move(objects));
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

/// MySQL leaves out a collation that is the default of the column's character set.
void complete_collations(Session& db, Table& table, std::map<std::string, std::string>& known_defaults) {
  for (Column& column : table.columns) {
    if (column.collation.empty() || column.collation.find('_') != std::string::npos) continue;
    column.implies_collation.value = true;
    std::string& collation = known_defaults[column.collation];
    if (collation.empty()) {
      collation = db.value(
          "SELECT default_collate_name FROM information_schema.character_sets WHERE character_set_name = " +
          quote_text(Dialect::mysql, column.collation));
    }
    column.collation = collation;
  }
}

}  // namespace

Schema Session::read_schema(TableFilter wanted) {
  if (wanted != nullptr) prefer_spellings(*wanted);
  Schema schema{.objects = read_objects(*this)};
  std::map<std::string, std::string> default_collations;
  for (const auto& [name, collation] : list_tables(*this, wanted)) {
    std::string statement = field(show_create(*this, "table", name), 1);
    if (statement.find("nextval(") != std::string::npos) statement = portable(statement, database());
    ParsedTable parsed = parse_table(statement, collation);
    parsed.table.name = name;
    for (ForeignKey& key : parsed.table.foreign_keys) key.target = spelling_of(key.target);
    for (Object& constraint : parsed.constraints) constraint.table = name;
    complete_collations(*this, parsed.table, default_collations);
    restore_wide_characters(parsed.table);
    schema.tables[name] = std::move(parsed.table);
    append(schema.objects, std::move(parsed.constraints));
  }
  sort_members(schema);
  return schema;
}

std::vector<std::string> Session::table_names() {
  std::vector<std::string> names;
  for (const auto& [name, collation] : list_tables(*this, nullptr)) names.push_back(name);
  return names;
}

std::vector<std::string> Session::taken_names() {
  std::vector<std::string> names =
      column("SELECT table_name FROM information_schema.tables WHERE table_schema = database()");
  append(names,
         column("SELECT constraint_name FROM information_schema.table_constraints "
                "WHERE constraint_schema = database() AND constraint_type IN ('FOREIGN KEY', 'CHECK')"));
  return names;
}

}  // namespace varve::mysql
