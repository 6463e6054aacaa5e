#include "source/sql/pulled_files.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/rules/rules.hpp"
#include "engine/rules/unchecked_sql.hpp"
#include "schema/physical_names.hpp"
#include "sql/cursor.hpp"
#include "sql/quote.hpp"

namespace varve {
namespace {

/// Names that differ only in case, and a routine's overloads, share a file.
std::string path_for(ObjectKind kind, std::string_view name) {
  // It sorts last, so that these act on nothing that the other files make.
  if (kind == ObjectKind::default_privileges) return "zz_default_privileges.sql";
  std::string file = lower(name.substr(0, name.find('(')));
  std::ranges::replace_if(
      file, [](char c) { return !is_word_character(c) && c != '.' && static_cast<unsigned char>(c) < 0x80; },
      '_');
  std::string folder = replace_all(name_of(kind), " ", "_");
  if (folder.ends_with('y')) folder.replace(folder.size() - 1, 1, "ie");
  if (!folder.ends_with('s')) folder += folder.ends_with('x') ? "es" : "s";
  return folder + (file.starts_with('.') || file.empty() ? "/_" : "/") + capped_name(file) + ".sql";
}

std::string path_for(const Schema& schema, const Object& object) {
  const ObjectId id = object.is_property() ? object.subject() : object.id();
  const bool has_own_file = id.table.empty() || id.kind == ObjectKind::trigger ||
                            id.kind == ObjectKind::policy || id.kind == ObjectKind::rule ||
                            id.kind == ObjectKind::statistics;
  if (has_own_file) return path_for(id.kind, id.name);
  const Object* holder = schema.tables.contains(id.table) ? nullptr : find_named(schema.objects, id.table);
  return path_for(holder != nullptr ? holder->kind : ObjectKind::table, id.table);
}

/// CREATE TABLE would take every constraint for valid.
Changes creation_of(Table table) {
  Changes later;
  const auto is_unchecked = [](const auto& constraint) { return constraint.extra.ends_with("NOT VALID"); };
  for (const Check& check : table.checks) {
    if (is_unchecked(check) && !contains(table.lineage.inherited, check.name))
      later.emplace_back(AddCheck{table.name, check});
  }
  for (const ForeignKey& key : table.foreign_keys) {
    if (is_unchecked(key)) later.emplace_back(AddForeignKey{table.name, key});
  }
  std::erase_if(table.checks, is_unchecked);
  std::erase_if(table.foreign_keys, is_unchecked);
  later.insert(later.begin(), CreateTable{std::move(table)});
  return later;
}

/// The order of files would not keep the order of firing.
Object following(Dialect dialect, Object trigger, const std::string& previous) {
  Cursor sql(dialect, trigger.definition);
  const Token first = sql.peek();
  sql.skip_to({"FOR EACH ROW"});
  sql.accept("FOR EACH ROW");
  trigger.definition.insert(sql.text_from(first).size(), " FOLLOWS " + quote_name(dialect, previous));
  return trigger;
}

}  // namespace

std::vector<SchemaFile> files_for(Dialect dialect, const Schema& schema, const std::string& folder) {
  std::map<std::string, std::vector<Statement>> statements;
  for (const auto& [name, table] : schema.tables)
    append(statements[path_for(ObjectKind::table, name)], render(dialect, creation_of(table), {}).statements);
  std::map<std::string, std::string> last_trigger;
  for (Object object : schema.objects) {
    if (object.kind == ObjectKind::trigger && capabilities_of(dialect).fires_triggers_in_order) {
      const std::string previous = std::exchange(last_trigger[firing_event(dialect, object)], object.name);
      if (!previous.empty()) object = following(dialect, std::move(object), previous);
    }
    append(statements[path_for(schema, object)],
           object.is_property() ? std::vector<Statement>{{object.definition}}
                                : render(dialect, {ChangeObject{.after = object}}, {}).statements);
  }
  std::vector<SchemaFile> files;
  files.reserve(statements.size());
  for (const auto& [path, sql] : statements) files.push_back({folder + "/" + path, to_sql(dialect, sql)});
  return files;
}

}  // namespace varve
