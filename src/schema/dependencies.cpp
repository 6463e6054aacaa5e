#include "schema/dependencies.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "base/values.hpp"

namespace varve {
namespace {

ObjectId relation_named(const std::string& name) { return {ObjectKind::table, name}; }

/// Tables and views have one space of names, and are both found as tables.
ObjectId lookup_key(const ObjectId& id) {
  const bool is_view = id.kind == ObjectKind::view || id.kind == ObjectKind::materialized_view;
  return is_view ? relation_named(id.name) : id;
}

/// The keys of what must exist first. To use a part of a table is to use the table.
std::vector<ObjectId> prerequisites_of(const Object& object) {
  std::vector<ObjectId> keys;
  if (!object.table.empty()) keys.push_back(relation_named(object.table));
  for (const ObjectId& used : object.uses) {
    keys.push_back(lookup_key(used));
    if (!used.table.empty()) keys.push_back(relation_named(used.table));
  }
  return keys;
}

}  // namespace

bool uses_table(const Object& object, const std::string& table) {
  return contains(prerequisites_of(object), relation_named(table));
}

bool needs_a_table(const Object& object) {
  return std::ranges::count(prerequisites_of(object), ObjectKind::table, &ObjectId::kind) > 0;
}

std::vector<Object> in_dependency_order(std::vector<Object> objects) {
  std::ranges::stable_sort(objects, {}, &Object::kind);
  std::map<ObjectId, std::size_t> positions;
  for (std::size_t i = 0; i < objects.size(); ++i) positions.emplace(lookup_key(objects[i].id()), i);

  std::vector<Object> ordered;
  std::vector<bool> seen(objects.size());
  const auto place = [&](const auto& self, std::size_t position) -> void {
    if (seen[position]) return;
    seen[position] = true;
    for (const ObjectId& key : prerequisites_of(objects[position])) {
      if (const std::size_t* needed = find_in(positions, key)) self(self, *needed);
    }
    ordered.push_back(std::move(objects[position]));
  };
  for (std::size_t position = 0; position < objects.size(); ++position) place(place, position);
  return ordered;
}

std::vector<Object> with_dependants(const std::vector<Object>& ordered,
                                    const std::function<bool(const Object&)>& is_root) {
  std::vector<Object> found;
  std::set<ObjectId> keys;
  const auto is_found = [&keys](const ObjectId& key) { return keys.contains(key); };
  for (const Object& object : ordered) {
    if (!is_root(object) && std::ranges::none_of(prerequisites_of(object), is_found)) continue;
    found.push_back(object);
    keys.insert(lookup_key(object.id()));
  }
  return found;
}

std::vector<Object> dependants_of(const Schema& schema, const std::string& table, const std::string& column) {
  const ObjectId id{ObjectKind::column, column, table};
  return with_dependants(schema.objects, [&id](const Object& object) { return contains(object.uses, id); });
}

SchemaIndex::SchemaIndex(const Schema& schema) : schema_(schema) {
  for (const Object& object : schema.objects) objects_.emplace(object.id(), &object);
}

const Object* SchemaIndex::object(const ObjectId& id) const {
  const Object* const* found = find_in(objects_, id);
  return found != nullptr ? *found : nullptr;
}

bool SchemaIndex::has(const ObjectId& id) const {
  using enum ObjectKind;
  if (objects_.contains(id)) return true;
  if (id.kind == type) return schema_.enums.contains(id.name);
  const Table* holder = find_in(schema_.tables, id.kind == table ? id.name : id.table);
  if (holder == nullptr) {
    return id.kind == column &&
           std::ranges::any_of(std::array{view, materialized_view, type},
                               [&](ObjectKind kind) { return objects_.contains({kind, id.table}); });
  }
  if (id.kind == column) return find_named(holder->columns, id.name) != nullptr;
  return id.kind == table || holder->primary_key.name == id.name ||
         find_named(holder->indexes, id.name) != nullptr ||
         find_named(holder->foreign_keys, id.name) != nullptr ||
         find_named(holder->checks, id.name) != nullptr;
}

std::vector<std::string> with_descendants(const Schema& schema, const std::string& table) {
  std::vector<std::string> family{table};
  for (std::size_t i = 0; i < family.size(); ++i) {
    for (const auto& [name, child] : schema.tables) {
      if (contains(child.lineage.parents, family[i]) && !contains(family, name)) family.push_back(name);
    }
  }
  return family;
}

}  // namespace varve
