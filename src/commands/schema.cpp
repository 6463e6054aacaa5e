#include "commands/schema.hpp"

#include <map>
#include <utility>

#include "apply/source.hpp"
#include "author/declaration.hpp"
#include "author/sql_outline.hpp"
#include "base/json_writer.hpp"
#include "base/values.hpp"
#include "diagram/diagram.hpp"
#include "diff/compare.hpp"
#include "diff/sql_merge.hpp"
#include "engine/rules/rules.hpp"
#include "io/files.hpp"
#include "project/last_generated.hpp"
#include "project/project.hpp"
#include "schema/physical_names.hpp"
#include "sql/effects.hpp"

namespace varve {
namespace {

/// Follows the tables through the migrations, by reading their SQL.
class TablesInHistory {
 public:
  void read(Dialect dialect, const Migration& file, const std::string& owner) {
    for_each_statement(dialect, file, [&](const SourceStatement& statement) {
      const Effects effects = effects_of(dialect, statement.sql);
      for (const Effect& effect : effects.changes) follow(effect, file, owner);
      DrawnTable* drawn = find_in(standing_, effects.table);
      if (drawn == nullptr) return;
      touch(effects.table, file);
      for (const std::string& parent : effects.references) {
        if (!contains(drawn->parents, parent)) drawn->parents.push_back(parent);
      }
    });
  }

  std::map<std::string, DrawnTable> take_standing() {
    for (auto& [name, drawn] : standing_) drawn.migrations = std::move(touched_[name]);
    return std::move(standing_);
  }

 private:
  // Kept by name, apart from the tables, so that a table that SQLite rebuilds keeps its list of files.
  void touch(const std::string& table, const Migration& file) {
    if (!contains(touched_[table], file.name)) touched_[table].push_back(file.name);
  }

  void follow(const Effect& effect, const Migration& file, const std::string& owner) {
    if (effect.temporary) return;
    if (effect.kind == Effect::Kind::table) follow_table(effect, file, owner);
    DrawnTable* drawn = find_in(standing_, effect.table);
    if (effect.kind != Effect::Kind::column || drawn == nullptr) return;
    std::vector<ColumnOutline>& columns = drawn->table.columns;
    ColumnOutline* column = find_named(columns, effect.name);
    if (effect.verb == Effect::Verb::create && column == nullptr) columns.push_back({.name = effect.name});
    if (effect.verb == Effect::Verb::rename && column != nullptr) column->name = effect.new_name;
    if (effect.verb == Effect::Verb::drop) {
      std::erase_if(columns, [&](const ColumnOutline& each) { return each.name == effect.name; });
    }
  }

  void follow_table(const Effect& effect, const Migration& file, const std::string& owner) {
    if (effect.verb == Effect::Verb::create && !standing_.contains(effect.table)) {
      DrawnTable& drawn = standing_[effect.table] = {.table = {.name = effect.table}, .owner = owner};
      for (const std::string& column : effect.members) drawn.table.columns.push_back({.name = column});
    } else if (effect.verb == Effect::Verb::drop) {
      standing_.erase(effect.table);
    } else if (effect.verb == Effect::Verb::rename && standing_.contains(effect.table)) {
      DrawnTable moved = std::move(standing_.extract(effect.table).mapped());
      moved.table.name = effect.new_name;
      standing_[effect.new_name] = std::move(moved);
      touched_.try_emplace(effect.new_name, std::exchange(touched_[effect.table], {}));
      touch(effect.new_name, file);
    }
  }

  std::map<std::string, DrawnTable> standing_;
  std::map<std::string, std::vector<std::string>> touched_;
};

void add_model(std::map<std::string, DrawnTable>& tables, const TableOutline& table, const Origin& origin,
               const std::string& framework_folder) {
  const bool in_history = tables.contains(table.name);
  DrawnTable& drawn = tables[table.name];
  const bool is_default = !framework_folder.empty() && origin.file.starts_with(framework_folder);
  drawn = {.table = table,
           .owner = is_default ? "framework" : "application",
           .file = origin.file,
           .parents = table.sources,
           .migrations = std::move(drawn.migrations),
           .pending = in_history ? Pending::nothing : Pending::added};
  if (table.kind.ends_with("view")) drawn.owner = "view";
  for (const ColumnOutline& column : table.columns) {
    if (!column.parent.empty() && !contains(drawn.parents, column.parent)) {
      drawn.parents.push_back(column.parent);
    }
  }
}

Pending pending_for(Difference::Kind kind) {
  if (kind == Difference::Kind::differs) return Pending::changed;
  return kind == Difference::Kind::missing ? Pending::added : Pending::removed;
}

void mark_changes(std::map<std::string, DrawnTable>& tables, const Project& project, const Schema& before,
                  const Desired& now) {
  const Protected kept = project.protected_from_dropping(before, now);
  for (const std::string& name : now.order) {
    if (before.tables.contains(name)) tables[name].pending = Pending::nothing;
  }
  for (const Difference& change : differences(before, now.schema, {project.dialect(), Strictness::meaning})) {
    DrawnTable* drawn = find_in(tables, change.table);
    if (drawn == nullptr || kept.tables.contains(change.table) ||
        kept.columns.contains({change.table, change.name}))
      continue;
    if (change.part == Difference::Part::table) {
      if (change.kind == Difference::Kind::extra) drawn->pending = Pending::removed;
      continue;
    }
    drawn->pending = Pending::changed;
    if (change.part != Difference::Part::column) continue;
    drawn->pending_columns[change.name] = pending_for(change.kind);
    if (change.kind == Difference::Kind::extra && !change.name.starts_with(kHiddenColumnPrefix))
      drawn->table.columns.push_back({.name = change.name});
  }
}

/// The record of a schema in SQL has only names, so only additions can be told.
void mark_undeclared_so_far(std::map<std::string, DrawnTable>& tables, Dialect dialect,
                            const Declaration& sql, const SqlRecord& recorded) {
  const Keying keying{dialect};
  const auto pending_of = [&](const PartKey& key) {
    return recorded.parts.contains(key) ? Pending::nothing : Pending::added;
  };
  for (const Object& object : sql.schema.objects) {
    if (object.is_view() || object.kind == ObjectKind::table)
      tables.at(object.name).pending = pending_of(keying.of(object));
  }
  for (const auto& [name, table] : sql.schema.tables) {
    DrawnTable& drawn = tables.at(name);
    if (!sql.extended.contains(name)) drawn.pending = pending_of(keying.of_table(name));
    for (const Column& column : table.columns) {
      if (drawn.pending == Pending::added || pending_of(keying.of(name, column)) == Pending::nothing)
        continue;
      drawn.pending = Pending::changed;
      drawn.pending_columns[column.name] = Pending::added;
    }
  }
}

/// The plan of the models, with one more key.
std::string json_with(const Models& models, const Declaration& sql) {
  std::string plan = models.plan.to_json();
  if (sql.schema.empty()) return plan;
  JsonWriter json(JsonWriter::Layout::compact);
  json.begin_array();
  const auto add = [&](ObjectKind kind, const std::string& name) {
    json.begin_object().key("kind").string(name_of(kind)).key("name").string(name).end();
  };
  for (const auto& [name, table] : sql.schema.tables) {
    if (!sql.extended.contains(name)) add(ObjectKind::table, name);
  }
  for (const Object& object : sql.schema.objects) add(object.kind, object.name);
  return plan.insert(plan.find_last_not_of('\n', plan.size() - 2) + 1, ",\n  \"sql\": " + json.end().take());
}

/// Only the snapshot still has a removed column in the words of its model.
void describe_removed_columns(std::map<std::string, DrawnTable>& tables, const FileText& snapshot) {
  for (const TableOutline& earlier : outline_of_snapshot(snapshot)) {
    DrawnTable* drawn = find_in(tables, earlier.name);
    if (drawn == nullptr) continue;
    for (ColumnOutline& column : drawn->table.columns) {
      const ColumnOutline* known = find_named(earlier.columns, column.name);
      if (known != nullptr && column.type.empty() && drawn->pending_columns.contains(column.name))
        column = *known;
    }
  }
}

/// Every table that the schema or the migrations know of, by name.
std::vector<DrawnTable> survey_tables(const Project& project, const Models& models,
                                      const std::vector<TableOutline>& outlines, const Declaration& sql) {
  const HistoryStore store(project, HistoryStore::Access::read);
  TablesInHistory in_history;
  for (const ApplicationFile& file : store.history().application)
    in_history.read(project.dialect(), file, "no model");
  for (const PackageFile& file : store.history().packages)
    in_history.read(project.dialect(), file, file.package());

  std::map<std::string, DrawnTable> tables = in_history.take_standing();
  const std::string last_root = project.model_roots().back();
  const std::string framework =
      last_root == project.models_folder() ? "" : relative_to(project.root(), last_root);
  for (const TableOutline& table : outlines) {
    const Origin* model = find_in(models.desired.origins, table.name);
    const Origin* origin = model != nullptr ? model : find_in(sql.origins, table.name);
    add_model(tables, table, origin != nullptr ? *origin : Origin(), framework);
  }
  mark_undeclared_so_far(tables, project.dialect(), sql, store.state().sql);
  const LastGenerated last = last_generated(store, models.plan);
  if (last.exists()) mark_changes(tables, project, last.recorded.schema, models.desired);
  if (const std::optional<FileText> snapshot = store.snapshot()) describe_removed_columns(tables, *snapshot);

  std::vector<DrawnTable> by_name;
  by_name.reserve(tables.size());
  for (auto& [name, drawn] : tables) by_name.push_back(std::move(drawn));
  return by_name;
}

}  // namespace

std::string show_schema(const Context& context, SchemaFormat format) {
  const Project project(context);
  const Models models = project.read_models();
  for (const Diagnostic& warning : models.warnings) project.observer().warn(warning);
  const Dialect dialect = project.dialect();
  std::vector<TableOutline> outlines = models.plan.outline();
  Declaration sql;
  if (project.has_sql_schema()) {
    Rehearsal rehearsal(project);
    sql = load_declaration(project, rehearsal, read_sql(dialect, project.schema_files()), models.desired);
    add_outlines(outlines, sql, rehearsal.db());
  }
  if (format == SchemaFormat::json) return json_with(models, sql) + "\n";
  if (format == SchemaFormat::sql)
    return to_sql(
        dialect,
        render_schema(dialect,
                      SqlMerge(dialect, sql, {}, models.desired.schema).target_for(models.desired.schema)));
  if (format == SchemaFormat::mermaid) return to_mermaid(outlines);
  if (format == SchemaFormat::html) return to_page(survey_tables(project, models, outlines, sql), dialect);
  std::string others;
  for (const Object& object : sql.schema.objects) {
    if (object.table.empty() && !object.is_property() && find_named(outlines, object.name) == nullptr)
      others += object.title() + "\n";
  }
  return to_listing(outlines) + (others.empty() ? "" : "\n") + others;
}

}  // namespace varve
