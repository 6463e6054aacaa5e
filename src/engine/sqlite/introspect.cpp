#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/session/catalog.hpp"
#include "engine/sqlite/render/table_parser.hpp"
#include "engine/sqlite/session.hpp"
#include "schema/dependencies.hpp"
#include "sql/cursor.hpp"
#include "sql/quote.hpp"

namespace varve::sqlite {
namespace {

/// A row of the schema table.
struct Entry {
  std::string type;  ///< Also `virtual`, for such a table.
  std::string name;
  std::string table;
  std::string sql;
};

void leave_out_shadow_tables(Connection& db, std::vector<Entry>& entries) {
  for (const Row& row :
       db.query("SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'shadow'")) {
    std::erase_if(entries, [&row](const Entry& entry) { return entry.table == field(row, 0); });
  }
}

/// The entries in order of creation. A table that is not wanted has no `sql`, and no indexes.
std::vector<Entry> read_entries(Connection& db, TableFilter wanted) {
  const std::string is_wanted = wanted == nullptr
                                    ? "1"
                                    : fmt::format("rootpage = 0 OR tbl_name COLLATE NOCASE IN ({})",
                                                  quote_texts(Dialect::sqlite, *wanted));
  const std::string query = fmt::format(
      "SELECT type, name, tbl_name, CASE WHEN {0} THEN sql END FROM main.sqlite_master "
      "WHERE (type <> 'index' OR {0}) AND sql NOTNULL ORDER BY rowid",
      is_wanted);
  std::vector<Entry> entries;
  bool any_virtual = false;
  for (const Row& row : db.query(query)) {
    Entry entry{.type = field(row, 0), .name = field(row, 1), .table = field(row, 2), .sql = field(row, 3)};
    if (entry.name.starts_with("sqlite_") || is_bookkeeping(lower(entry.table))) continue;
    if (entry.sql.starts_with("CREATE VIRTUAL")) {
      entry.type = "virtual";
      any_virtual = true;
    }
    entries.push_back(std::move(entry));
  }
  if (any_virtual) leave_out_shadow_tables(db, entries);
  return entries;
}

/// Names ignore case, and a statement that mentions a table may spell it its own way.
std::string own_spelling(const RelationNames& relations, const std::string& table) {
  const std::string* own = find_in(relations, lower(table));
  return own == nullptr ? table : *own;
}

Object to_object(const Entry& entry, const RelationNames& relations) {
  const bool is_virtual = entry.type == "virtual";
  Object object{.kind = is_virtual ? ObjectKind::table : parse_object_kind(entry.type),
                .name = entry.name,
                .table = entry.type == "trigger" ? own_spelling(relations, entry.table) : "",
                .definition = std::string(Cursor(Dialect::sqlite, entry.sql).skip_to({}))};
  object.identity = upper(name_of(object.kind)) + " " + quote_name(Dialect::sqlite, object.name);
  if (Cursor sql(Dialect::sqlite, entry.sql); is_virtual) {
    sql.skip_to({"("});
    object.body = sql.rest();
  }
  object.uses = relations_named_in(Dialect::sqlite, object, relations);
  return object;
}

/// None if its module is not built in.
std::vector<std::string> columns_of_virtual_table(Connection& db, const std::string& table) {
  std::vector<std::string> columns;
  for (const Row& row :
       db.try_query(fmt::format("SELECT name FROM pragma_table_info({})", quote_text(Dialect::sqlite, table)))
           .value_or(std::vector<Row>()))
    columns.push_back(field(row, 0));
  return columns;
}

/// One table's triggers keep their order, which is how they fire.
void sort_objects(std::vector<Object>& objects) {
  std::ranges::stable_sort(objects, {}, [](const Object& object) -> const std::string& {
    return object.kind == ObjectKind::trigger ? object.table : object.name;
  });
  objects = in_dependency_order(std::move(objects));
}

}  // namespace

Schema Session::read_schema(TableFilter wanted) {
  const std::vector<Entry> entries = read_entries(*this, wanted);
  RelationNames relations;
  for (const Entry& entry : entries) {
    if (entry.type != "index" && entry.type != "trigger") relations.emplace(lower(entry.name), entry.name);
  }
  Schema schema;
  for (const Entry& entry : entries) {
    if (entry.sql.empty() || entry.type == "index") continue;
    if (entry.type == "table") {
      Table& table = schema.tables[entry.name] = parse_table(entry.sql);
      for (ForeignKey& key : table.foreign_keys) key.target = own_spelling(relations, key.target);
    } else {
      Object& object = schema.objects.emplace_back(to_object(entry, relations));
      if (object.kind == ObjectKind::table) object.shape = columns_of_virtual_table(*this, object.name);
    }
  }
  for (const Entry& entry : entries) {
    if (entry.type != "index") continue;
    if (Table* table = find_in(schema.tables, own_spelling(relations, entry.table)))
      add_parsed_index(*table, entry.sql);
  }
  for (auto& [name, table] : schema.tables) requote_strings(table);
  sort_members(schema);
  sort_objects(schema.objects);
  return schema;
}

std::vector<std::string> Session::table_names() {
  const std::vector<std::string> none;
  std::vector<std::string> names;
  for (Entry& entry : read_entries(*this, &none)) {
    if (entry.type == "table") names.push_back(std::move(entry.name));
  }
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> Session::taken_names() { return column("SELECT name FROM main.sqlite_master"); }

}  // namespace varve::sqlite
