#include "diff/compare_objects.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/values.hpp"

namespace varve {
namespace {

using ObjectKey = std::tuple<ObjectKind, ObjectId, std::string>;

/// The names of properties and routines hold those of tables and types, so a prediction goes without them.
ObjectKey key_of(const Object& object, bool is_prediction) {
  ObjectId id = is_prediction && object.is_property() ? object.subject() : object.id();
  if (is_prediction) id.name = id.name.substr(0, id.name.find('('));
  return {object.kind, id, is_prediction ? object.role : ""};
}

bool exists_in(const Schema& schema, const ObjectId& id) {
  if (std::ranges::count(schema.objects, id, &Object::id) > 0) return true;
  if (id.kind == ObjectKind::type) return schema.enums.contains(id.name);
  const Table* table = find_in(schema.tables, id.kind == ObjectKind::table ? id.name : id.table);
  if (table == nullptr)
    return id.kind == ObjectKind::column && find_named(schema.objects, id.table) != nullptr;
  if (id.kind == ObjectKind::column) return find_named(table->columns, id.name) != nullptr;
  return id.kind == ObjectKind::table || table->primary_key.name == id.name ||
         find_named(table->indexes, id.name) != nullptr ||
         find_named(table->foreign_keys, id.name) != nullptr || find_named(table->checks, id.name) != nullptr;
}

/// Whether the catalog was read in a way that would not show the object.
bool is_out_of_sight(const Schema& schema, const Object& object) {
  const ObjectId id = object.is_property() ? object.subject() : object.id();
  const auto holds_it = [&](const std::string& name) {
    return id == ObjectId{ObjectKind::schema, name} ||
           (id.table.empty() ? id.name : id.table).starts_with(name + ".");
  };
  return std::ranges::any_of(schema.other_histories, holds_it) ||
         (object.is_property() && contains(schema.own_roles, object.role));
}

/// Each database puts an extension where it likes.
bool says_the_same(const Object& a, const Object& b, Likeness like) {
  return a.kind == ObjectKind::extension || like.same_sql(a.definition, b.definition);
}

}  // namespace

std::vector<Difference> object_differences(const Schema& actual, const Schema& expected, Likeness like) {
  const bool is_prediction = like.strictness == Strictness::structure;
  std::multimap<ObjectKey, const Object*> unmatched;
  for (const Object& object : actual.objects) unmatched.emplace(key_of(object, is_prediction), &object);

  std::vector<Difference> found;
  const auto note = [&](Difference::Kind kind, const Object& object, const char* aspect = "") {
    found.push_back({kind, Difference::Part::object, "", object.title(), aspect});
  };
  for (const Object& object : expected.objects) {
    if (const auto twin = unmatched.extract(key_of(object, is_prediction))) {
      if (!says_the_same(*twin.mapped(), object, like)) note(Difference::Kind::differs, object, "definition");
      continue;
    }
    const bool went_with_subject =
        is_prediction && object.is_property() &&
        (object.kind == ObjectKind::sequence_name || !exists_in(actual, object.subject()));
    if (!went_with_subject && !is_out_of_sight(actual, object)) note(Difference::Kind::missing, object);
  }
  for (const auto& [key, object] : unmatched) {
    if (!is_prediction || !object->is_property()) note(Difference::Kind::extra, *object);
  }
  return found;
}

}  // namespace varve
