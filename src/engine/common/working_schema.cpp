#include "engine/common/working_schema.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/diagnostic.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/common/ddl.hpp"
#include "schema/dependencies.hpp"
#include "sql/expression.hpp"

namespace varve {
namespace {

void rename_in_expressions(Dialect dialect, const RenameColumn& change, Table& table) {
  const auto rename_in = [&](std::string& sql) { sql = with_renamed(dialect, sql, change.from, change.to); };
  for (Column& column : table.columns) rename_in(column.generated);
  for (ForeignKey& key : table.foreign_keys) {
    if (key.on_delete.ends_with(')')) rename_in(key.on_delete);
  }
  for (Check& check : table.checks) rename_in(check.expression);
  for (Index& index : table.indexes) {
    rename_in(index.where);
    for (IndexPart& part : index.parts) rename_in(part.expression);
  }
}

std::set<std::string> enum_types_in(const Table* table) {
  std::set<std::string> types;
  if (table == nullptr) return types;
  for (const Column& column : table->columns) types.insert(enum_type_of(column));
  types.erase("");
  return types;
}

std::set<std::string> enum_types_made_by(const Change& change) {
  if (const auto* create = std::get_if<CreateTable>(&change)) return enum_types_in(&create->definition);
  if (const auto* add = std::get_if<AddColumn>(&change)) return {enum_type_of(add->column)};
  if (const auto* alter = std::get_if<AlterColumn>(&change)) return {enum_type_of(alter->after)};
  return {};
}

}  // namespace

void follow(Dialect dialect, const Change& change, Schema& schema) {
  const std::set<std::string> types_before = enum_types_in(find_in(schema.tables, table_of(change)));
  apply(change, schema);
  if (Table* table = find_in(schema.tables, table_of(change))) {
    if (const auto* rename = std::get_if<RenameColumn>(&change))
      rename_in_expressions(dialect, *rename, *table);
    for (const Column& column : table->columns) {
      if (!enum_type_of(column).empty()) schema.enums[column.type.name] = column.type.values;
    }
  }
  for (const std::string& type : types_before) {
    if (columns_using(schema, type) == 0) schema.enums.erase(type);
  }
}

Schema working_copy(const Schema& schema, const Changes& changes) {
  Schema copy{.objects = schema.objects};
  std::set<std::string> types;
  for (const Change& change : changes) {
    const auto* rename = std::get_if<RenameTable>(&change);
    const Table* table = find_in(schema.tables, rename != nullptr ? rename->from : table_of(change));
    if (table != nullptr) {
      for (const std::string& name : with_descendants(schema, table->name))
        copy.tables.try_emplace(name, schema.tables.at(name));
    }
    types.merge(enum_types_in(table));
    types.merge(enum_types_made_by(change));
  }
  for (const std::string& type : types) {
    const auto* values = find_in(schema.enums, type);
    if (values == nullptr) continue;
    copy.enums[type] = *values;
    for (const auto& [name, table] : schema.tables) {
      const auto* uses = find_in(schema.table_uses, name);
      if (enum_types_in(&table).contains(type) ||
          (uses != nullptr && contains(*uses, ObjectId{ObjectKind::type, type})))
        copy.tables.try_emplace(name, table);
    }
  }
  return copy;
}

const Table& table_in(const Schema& schema, const std::string& name) {
  const Table* table = find_in(schema.tables, name);
  if (table != nullptr) return *table;
  throw Error(
      {.code = "missing-table",
       .message = fmt::format("the table {} must be changed, but the database does not have it", name),
       .hint = "`varve status` shows how the database differs from the history"});
}

std::string enum_type_of(const Column& column) {
  return column.type.kind == TypeKind::enumeration ? column.type.name : "";
}

Schema with_enums_as_objects(Schema schema, const std::vector<std::string>& enums) {
  const Ddl ddl{Dialect::postgres};
  bool any = false;
  for (const std::string& name : enums) {
    const auto type = schema.enums.extract(name);
    if (type.empty()) continue;
    any = true;
    schema.objects.push_back(
        {.kind = ObjectKind::type,
         .name = name,
         .definition = phrase({"CREATE TYPE", ddl.name(name), "AS ENUM", ddl.texts(type.mapped())}),
         .identity = "TYPE " + ddl.name(name)});
  }
  if (!any) return schema;
  for (auto& [name, table] : schema.tables) {
    for (Column& column : table.columns) {
      if (contains(enums, enum_type_of(column)))
        column.type = {.kind = TypeKind::other, .name = ddl.name(column.type.name)};
    }
  }
  schema.objects = in_dependency_order(std::move(schema.objects));
  return schema;
}

std::size_t columns_using(const Schema& schema, const std::string& enum_type) {
  std::size_t count = 0;
  for (const auto& [name, table] : schema.tables) {
    if (!table.lineage.bound.empty()) continue;  // Its parent counts.
    for (const Column& column : table.columns) count += column.type.name == enum_type ? 1U : 0U;
  }
  return count;
}

bool converts_values(const AlterColumn& change) {
  return change.before.type != change.after.type || change.before.collation != change.after.collation ||
         !change.renamed_values.empty();
}

bool edits_enum_in_place(const AlterColumn& change) {
  if (enum_type_of(change.before).empty() || enum_type_of(change.after).empty()) return false;
  const std::vector<std::string>& before = change.before.type.values;
  const std::vector<std::string>& after = change.after.type.values;
  if (change.renamed_values.empty()) {
    std::vector<std::string> kept = after;
    std::erase_if(kept, [&](const std::string& value) { return !contains(before, value); });
    return kept == before;
  }
  return std::ranges::equal(before, after, [&](const std::string& old, const std::string& value) {
    const std::string* renamed = find_in(change.renamed_values, old);
    return renamed == nullptr ? old == value : *renamed == value && !contains(before, value);
  });
}

std::map<std::string, Column> own_defaults(const Schema& schema, const std::string& table,
                                           const Column& column) {
  std::map<std::string, Column> own;
  for (const std::string& name : with_descendants(schema, table)) {
    const Column* copy = name != table ? find_named(schema.tables.at(name).columns, column.name) : nullptr;
    if (copy != nullptr && copy->default_sql != column.default_sql) own.emplace(name, *copy);
  }
  return own;
}

std::vector<Object> reset_by_retyping(const Schema& schema, const std::string& table, const Column& column) {
  const ObjectId id{ObjectKind::column, column.name, table};
  const auto is_reset = [&](const Object& property) {
    const ObjectId& subject = property.subject();
    if (subject == id)
      return property.name.starts_with("STORAGE ") || property.name.starts_with("COMPRESSION ");
    if (subject.kind == ObjectKind::type)
      return subject.name == enum_type_of(column) && columns_using(schema, subject.name) <= 1;
    if (subject.kind == ObjectKind::index && subject.table == table &&
        property.name.starts_with("STATISTICS ")) {
      const Index* index = find_named(table_in(schema, table).indexes, subject.name);
      return index != nullptr && reads(Dialect::postgres, *index, column.name);
    }
    return subject.kind == ObjectKind::statistics && property.kind != ObjectKind::comment &&
           std::ranges::any_of(schema.objects, [&](const Object& each) {
             return each.id() == subject && contains(each.uses, id);
           });
  };
  std::vector<Object> reset;
  for (const Object& object : schema.objects) {
    if (object.is_property() && is_reset(object)) reset.push_back(object);
  }
  return reset;
}

std::vector<Hazard> hazards_on(Dialect dialect, const Change& change) {
  std::vector<Hazard> hazards = hazards_of(change);
  const auto* alter = std::get_if<AlterColumn>(&change);
  if (!capabilities_of(dialect).type_affinity || alter == nullptr || hazards.empty() ||
      hazards.front().kind != HazardKind::data_loss || !alter->renamed_values.empty() ||
      alter->after.type.kind == TypeKind::enumeration)
    return hazards;
  const Affinity from = affinity_of(alter->before.type);
  const Affinity to = affinity_of(alter->after.type);
  // SQLite has one kind of integer and one of float, so this is how any small number gains a fraction there.
  if (from == Affinity::integer && to == Affinity::real)
    hazards.front() = {HazardKind::may_fail, hazards.front().subject,
                       "a float does not hold every integer above 2^53"};
  if (from == to || to == Affinity::none) hazards.erase(hazards.begin());
  return hazards;
}

}  // namespace varve
