#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "source/typescript/columns.hpp"
#include "source/typescript/file_rules.hpp"
#include "source/typescript/names.hpp"
#include "source/typescript/reader.hpp"

namespace varve::models {
namespace {

/// False when the export is no model, which Stacks skips.
bool read_identity(Reader& reader, const Value& definition) {
  if (definition.properties() == nullptr) return false;
  const Value name = reader.get(definition, "name");
  const Value table = reader.get(definition, "table");
  if (name.as<std::string>() == nullptr && table.as<std::string>() == nullptr) return false;

  Model& model = reader.model();
  const std::string_view file_name = file_name_of(model.file);
  const std::string stated_table = Reader::text(table, "table");
  model.name = name.truthy() ? Reader::text(name, "name") : file_name.substr(0, file_name.rfind('.'));
  model.names_table = !stated_table.empty();
  model.table.name = model.names_table ? stated_table : default_table(model.name);
  model.name_place = place_of(name.site);
  model.table_place = place_of(model.names_table ? table.site : name.site);
  model.origin = {.file = definition.site.module->syntax.path(), .line = definition.site.node->line};
  return true;
}

void read_primary_key(Reader& reader, const Value& key) {
  Model& model = reader.model();
  if (key.items() == nullptr) {
    model.primary_key = key.truthy() ? Reader::text(key, "primaryKey") : "id";
    return;
  }
  const std::vector<std::string> names = reader.texts(key, "primaryKey");
  if (names.size() > kMostColumns) too_many_columns(key.site);
  if (names.size() == 1) model.primary_key = names.front();
  if (names.size() == 1 && !names.front().empty()) return;
  for (const std::string& name : names) {
    if (!contains(model.table.composite_key, snake(name))) model.table.composite_key.push_back(snake(name));
  }
  if (model.table.composite_key.size() < std::max<std::size_t>(names.size(), 2)) {
    fail(key.site, {.code = "wrong-value",
                    .message = "a composite `primaryKey` must name two or more different columns",
                    .hint = "write `primaryKey: ['a', 'b']`"});
  }
}

void read_attributes(Reader& reader, const Value& definition) {
  const Value key = reader.get(definition, "primaryKey");
  read_primary_key(reader, key);
  const std::string& key_name = reader.model().primary_key;
  const auto is_key = [&key_name](const Property& attribute) { return attribute.key == key_name; };
  const Value declared = reader.get(definition, "attributes");
  const Properties& attributes = Reader::members(declared, "attributes");
  if (attributes.size() > kMostColumns) too_many_columns(declared.site);
  reader.model().table.columns.reserve(attributes.size() + 5);
  if (!key_name.empty() && std::ranges::none_of(attributes, is_key)) {
    reader.add_column(key_column(snake(key_name)), key.site);
  }
  for (const Property& attribute : attributes) {
    // An attribute that cannot be read still has a name, which indexes may refer to.
    PlanColumn column{.name = snake(attribute.key)};
    reader.attempt([&] { column = read_attribute(reader, attribute, is_key(attribute)); });
    reader.attempt([&] { reader.add_column(std::move(column), attribute.site); });
  }
}

void read_traits(Reader& reader, const Value& definition) {
  const Value traits = reader.get(definition, "traits");
  const auto add = [&reader](PlanColumn column, const Value& trait) {
    if (!reader.has_column(column.name)) reader.add_column(std::move(column), trait.site);
  };
  reader.warn_of_slips(traits, {"useTimestamps", "useSoftDeletes", "useUuid"},
                       {"useApi", "useAuth", "useAudit", "useSearch", "useSeeder"});
  if (const Value stamps = reader.get_either(traits, "useTimestamps", "timestampable"); stamps.truthy()) {
    for (PlanColumn& column : timestamp_columns()) add(std::move(column), stamps);
    reader.warn_if_present(stamps, "createdAt", "the column is always `created_at`");
    reader.warn_if_present(stamps, "updatedAt", "the column is always `updated_at`");
  }
  if (const Value deletes = reader.get_either(traits, "useSoftDeletes", "softDeletable"); deletes.truthy()) {
    add({.name = "deleted_at", .type = TypeKind::datetime}, deletes);
    reader.warn_if_present(deletes, "deletedAt", "the column is always `deleted_at`");
  }
  Model& model = reader.model();
  const Value uuid = reader.get(traits, "useUuid");
  model.uses_uuid = uuid.truthy();
  if (model.uses_uuid) add({.name = "uuid", .is_unique = true}, uuid);

  if (const Value likeable = reader.get(traits, "likeable"); likeable.truthy()) {
    const std::string table = reader.text_at(likeable, "table");
    const std::string key = reader.text_at(likeable, "foreignKey");
    model.likes = Likes{.table = table.empty() ? model.table.name + "_likes" : table,
                        .key = key.empty() ? singular(model.table.name) + "_id" : key};
  }
  model.taggable = reader.get(traits, "taggable").truthy();
  model.categorizable = reader.get(traits, "categorizable").truthy();
}

// The primary key may name columns that `belongsTo` or a trait adds, so it is read after those.
void mark_composite_key(Reader& reader, const Value& definition) {
  PlanTable& table = reader.model().table;
  for (const std::string& name : table.composite_key) {
    PlanColumn* column = find_named(table.columns, name);
    if (column == nullptr) fail(reader.get(definition, "primaryKey").site, unknown_column(table, name));
    column->is_primary_key = true;
    column->is_nullable = false;
  }
}

std::optional<std::vector<std::string>> column_list_at(Reader& reader, const Value& definition,
                                                       std::string_view key) {
  const Value list = reader.get(definition, key);
  if (list.items() == nullptr) return std::nullopt;
  std::vector<std::string> names = reader.texts(list, key);
  for (std::string& name : names) name = snake(name);
  return names;
}

void read_table_options(Reader& reader, const Value& definition) {
  PlanTable& table = reader.model().table;
  table.shard_key = column_list_at(reader, definition, "shardKey");
  table.sort_key = column_list_at(reader, definition, "sortKey");
  table.table_kind = reader.text_at(definition, "tableKind");
  table.renamed_from = reader.text_at(definition, "renamedFrom");
}

void warn_of_ignored_keys(Reader& reader, const Value& definition) {
  reader.warn_of_slips(definition,
                       {"table", "primaryKey", "attributes", "belongsTo", "belongsToMany", "traits",
                        "indexes", "checks", "renamedFrom"},
                       {"name", "autoIncrement", "hasOne", "hasMany", "description", "dashboard", "get",
                        "set", "scopes", "hooks", "casts"});
  for (const std::string_view trait : {"useTimestamps", "useSoftDeletes", "useUuid"}) {
    reader.warn_if_present(definition, trait, "it belongs inside `traits`");
  }
  const PlanColumn* key = find_named(reader.model().table.columns, snake(reader.model().primary_key));
  if (key == nullptr || (key->type != TypeKind::integer && key->type != TypeKind::bigint)) return;
  // `autoIncrement` has no effect, so its text is compared rather than evaluated, which could fail.
  const Property* stated = definition.property("autoIncrement");
  if (stated != nullptr && stated->value->site.node->text == "false") {
    reader.warn_if_present(definition, "autoIncrement", "an integer primary key always counts up by itself");
  }
}

void read_definition(Reader& reader, const Value& definition) {
  bool columns_known = reader.attempt([&] { read_attributes(reader, definition); });
  columns_known &= reader.attempt([&] { read_foreign_keys(reader, definition); });
  columns_known &= reader.attempt([&] { read_traits(reader, definition); });
  if (columns_known) reader.attempt([&] { mark_composite_key(reader, definition); });
  reader.attempt([&] { read_constraints(reader, definition, columns_known); });
  reader.attempt([&] { read_pivots(reader, definition); });
  reader.attempt([&] { read_table_options(reader, definition); });
  warn_of_ignored_keys(reader, definition);
}

bool calls_define_model(const Node& code) {
  if (code.kind == Kind::function || code.kind == Kind::function_declaration) return false;
  return (code.kind == Kind::call && code.first().text == "defineModel") ||
         std::ranges::any_of(code.children, calls_define_model);
}

/// Stacks skips a file that exports no model. If the file was clearly meant as a model, skipping it would
/// drop its table.
void refuse_if_meant_as_model(const Module& module, const std::optional<Value>& exported, Reader& reader) {
  const bool defines = calls_define_model(module.syntax.root());
  if (exported) {
    if (!defines && (exported->properties() == nullptr || !reader.get(*exported, "attributes").truthy()))
      return;
    fail(exported->site, {.code = "unnamed-model",
                          .message = "the default export is not a model with a `name` or a `table`",
                          .hint = "write `export default defineModel({ name: '...', ... })`"});
  }
  if (!defines && (!module.exports.empty() || !module.exports_all_of.empty())) return;
  Diagnostic problem{
      .code = "no-model",
      .message = "this file has no default export, so it holds no model",
      .hint = "write `export default defineModel({ ... })`; a file whose name starts with `_` is not read",
      .location = Location{.file = module.syntax.path()}};
  // An empty file, or one that stops after its imports, is what a failed save leaves.
  const bool cut_short = trim(module.syntax.text()).empty() || module.names.contains("defineModel");
  if (defines || cut_short) throw Error(std::move(problem));
  reader.model().diagnostics.push_back(as_warning(std::move(problem)));
}

}  // namespace

Model read_model(const std::string& file, std::string text, ModuleLoader& loader, Dialect dialect) {
  Model model{.file = file};
  const Module module(file, std::move(text));
  Evaluator evaluator(module, loader);
  Reader reader(evaluator, model, dialect);
  reader.attempt([&] {
    // The parser guesses its way past an error, and a wrong guess could lose an attribute.
    module.syntax.refuse_flaws(module.syntax.root());
    const std::optional<Value> exported = evaluator.default_export();
    if (exported && read_identity(reader, *exported)) {
      read_definition(reader, *exported);
    } else {
      refuse_if_meant_as_model(module, exported, reader);
    }
  });
  model.sources = evaluator.imports();
  return model;
}

}  // namespace varve::models
