#include "diff/sql_merge.hpp"

#include <algorithm>
#include <utility>

#include "base/values.hpp"
#include "diff/dangling.hpp"
#include "schema/dependencies.hpp"

namespace varve {
namespace {

bool are_identical(const Table& a, const Table& b) {
  return a == b && std::ranges::equal(a.columns, b.columns,
                                      [](const Column& x, const Column& y) { return are_identical(x, y); });
}

template <class Member>
bool same_members(const std::vector<Member>& a, const std::vector<Member>& b) {
  return std::ranges::is_permutation(a, b, [](const Member& x, const Member& y) {
    if constexpr (std::is_same_v<Member, Column>) return are_identical(x, y);
    return x == y;
  });
}

/// A table's triggers fire in the order of their creation, so an undeclared one keeps its place.
void keep_object(std::vector<Object>& objects, const Object& kept, const Object* previous_trigger) {
  auto place = objects.end();
  if (kept.kind == ObjectKind::trigger) {
    place = previous_trigger == nullptr
                ? objects.begin()
                : std::next(std::ranges::find(objects, previous_trigger->id(), &Object::id));
  }
  objects.insert(place, kept);
}

}  // namespace

SqlMerge::SqlMerge(Dialect dialect, Declaration declared, const SqlRecord& recorded, const Schema& models)
    : dialect_(dialect),
      keying_{dialect},
      declared_(std::move(declared)),
      owned_(recorded.parts),
      alignment_(dialect, recorded.respelled) {
  for (const auto& [name, table] : models.tables) {
    of_models_.insert(keying_.of_table(name));
    if (!owned_.contains(keying_.of_table(name))) continue;
    for (const PartKey& key : keying_.of_members(table)) owned_.erase(key);
    owned_.erase(keying_.of_table(name));
  }
  for (const auto& [name, values] : models.enums) owned_.erase({.kind = ObjectKind::type, .name = name});
  for (const Object& object : declared_.schema.objects) owned_.insert(keying_.of(object));
}

std::vector<std::string> SqlMerge::enums() const {
  std::vector<std::string> names;
  for (auto key = owned_.lower_bound({.kind = ObjectKind::type}); key != owned_.end() && key->table.empty();
       ++key) {
    if (key->kind == ObjectKind::type && key->property.empty()) names.push_back(key->name);
  }
  return names;
}

void SqlMerge::follow(const Change& change) {
  alignment_.note_written(change);
  if (!std::holds_alternative<RenameTable>(change) && !std::holds_alternative<RenameColumn>(change)) return;
  owned_ = keying_.after(change, owned_);
  for (const Object& object : declared_.schema.objects) owned_.insert(keying_.of(object));
}

// The engine does some things by itself, such as applying default privileges or handing an index down to a
// partition. They are put right, unless something undeclared accounts for them.
void SqlMerge::own_side_effects(const Schema& real) {
  const auto has_undeclared_parts = [&](const std::string& table) {
    const Table* declared = find_in(declared_.schema.tables, table);
    return declared == nullptr || parts_of(real.tables.at(table)).size() > parts_of(*declared).size();
  };
  for (const auto& [name, table] : real.tables) {
    const Table* declared = find_in(declared_.schema.tables, name);
    if (declared == nullptr || *declared == table || declared_.extended.contains(name) ||
        std::ranges::any_of(table.lineage.parents, has_undeclared_parts))
      continue;
    const Table* old = find_in(first_.tables, name);
    const PartKeys known = old != nullptr ? keying_.of_members(*old) : PartKeys();
    std::ranges::set_difference(keying_.of_members(table), known, std::inserter(owned_, owned_.end()));
  }
  const bool grants_by_default = std::ranges::any_of(real.objects, [this](const Object& object) {
    return object.kind == ObjectKind::default_privileges && !owns(object);
  });
  const SchemaIndex known(first_);
  for (const Object& object : real.objects) {
    if (known.object(object.id()) == nullptr && !of_models_.contains(keying_.of_table(object.table)) &&
        (!grants_by_default || object.kind != ObjectKind::grant))
      owned_.insert(keying_.of(object));
  }
}

// A round may take an index or a constraint out of its way, and leave it to the next to make again.
void SqlMerge::restore_undeclared(Table& table) const {
  const Table* meant = find_in(undeclared_, table.name);
  if (meant == nullptr) return;
  const PartKeys present = keying_.of_members(table);
  const auto restore = [&](auto list) {
    for (const auto& member : meant->*list) {
      const PartKey key = keying_.of(table.name, member);
      if (!present.contains(key) && !owned_.contains(key) && !meant->lineage.attached.contains(member.name))
        (table.*list).push_back(member);
    }
  };
  restore(&Table::indexes);
  restore(&Table::foreign_keys);
  if (table.lineage.parents.empty()) restore(&Table::checks);
}

void SqlMerge::merge_table(Table& table, Table* declared) {
  if (declared != nullptr && are_identical(table, *declared)) return;
  const Table real = table;
  PartKeys replaced;
  if (declared != nullptr) {
    alignment_.align(*declared, real, declared_.text, owned_);
    replaced = keying_.of_members(*declared);
  }
  const auto goes = [&](const auto& member) {
    const PartKey key = keying_.of(real.name, member);
    return owned_.contains(key) || replaced.contains(key);
  };
  for_each_list([&](auto list) {
    auto& members = table.*list;
    std::erase_if(members, [&](const auto& member) {
      return goes(member) || (declared != nullptr && !member.name.empty() &&
                              find_named(declared->*list, member.name) != nullptr);
    });
    if (declared != nullptr) append(members, declared->*list);
    if (same_members(members, real.*list)) members = real.*list;
  });
  if (goes(table.primary_key)) table.primary_key = declared != nullptr ? declared->primary_key : PrimaryKey();
  if (declared == nullptr || declared_.extended.contains(real.name)) return;
  table.options = declared->options;
  table.lineage = declared->lineage;
}

// What is attached to something goes with it, and takes its own properties along.
void SqlMerge::remove_orphans(const SchemaIndex& present, Schema& target) const {
  for (std::size_t count = 0; count != target.objects.size();) {
    count = target.objects.size();
    const SchemaIndex wanted(target);
    const auto goes = [&](const ObjectId& id) { return present.has(id) && !wanted.has(id); };
    std::vector<Object> kept;
    for (const Object& object : target.objects) {
      const bool is_orphan = goes({ObjectKind::table, object.table}) ||
                             goes({ObjectKind::view, object.table}) ||
                             goes({ObjectKind::materialized_view, object.table}) ||
                             (object.is_property() && goes(object.subject()));
      if (owns(object) || !is_orphan) kept.push_back(object);
    }
    target.objects = std::move(kept);
  }
}

void SqlMerge::merge_objects(const Schema& real, Schema& target) {
  std::map<PartKey, const Object*> counterparts;
  for (const Object& object : real.objects) counterparts[keying_.of(object)] = &object;
  for (Object& object : declared_.schema.objects) {
    if (const Object* const* twin = find_in(counterparts, keying_.of(object)))
      alignment_.align(object, **twin);
  }
  target.objects = declared_.schema.objects;
  const Schema declared_objects{.objects = target.objects};
  const SchemaIndex declared(declared_objects);
  std::map<std::string, const Object*> last_trigger;
  for (const Object& object : real.objects) {
    // An identity's sequence keeps its name through a rename, which no one has asked for.
    const bool is_stale_name = object.kind == ObjectKind::sequence_name &&
                               declared_.schema.tables.contains(object.table) &&
                               !declared_.extended.contains(object.table);
    const bool stays = !owns(object) && !is_stale_name;
    if (stays) keep_object(target.objects, object, last_trigger[object.table]);
    if (object.kind == ObjectKind::trigger && (stays || declared.object(object.id()) != nullptr))
      last_trigger[object.table] = &object;
  }
  // An earlier round may have cost an undeclared comment or grant its subject for a while.
  const SchemaIndex present(real);
  for (const Object& object : first_.objects) {
    if (object.is_property() && object.kind != ObjectKind::sequence_name && !owns(object) &&
        present.object(object.id()) == nullptr && present.has(object.subject()))
      target.objects.push_back(object);
  }
  remove_orphans(present, target);
  target.objects = in_dependency_order(std::move(target.objects));
}

Schema SqlMerge::target_for(const Schema& real) {
  if (std::exchange(has_begun_, true)) {
    own_side_effects(real);
  } else {
    take_letter_case(dialect_, declared_, real);
    first_ = real;
  }
  Schema target = real;
  std::erase_if(target.tables, [this](const auto& entry) {
    return owned_.contains(keying_.of_table(entry.first)) && !declared_.schema.tables.contains(entry.first);
  });
  for (auto& [name, table] : target.tables) restore_undeclared(table);
  for (auto& [name, table] : target.tables) merge_table(table, find_in(declared_.schema.tables, name));
  for (const auto& [name, table] : declared_.schema.tables) {
    if (!declared_.extended.contains(name)) {
      target.tables.try_emplace(name, table);
      target.table_uses.erase(name);
    }
    if (const auto* uses = find_in(declared_.schema.table_uses, name)) append(target.table_uses[name], *uses);
  }
  merge_objects(real, target);
  require_nothing_dangling(dialect_, real, target, declared_);
  undeclared_.clear();
  for (const auto& [name, table] : target.tables) {
    const Table* declared = find_in(declared_.schema.tables, name);
    if (declared == nullptr || *declared != table) undeclared_.emplace(name, table);
  }
  return target;
}

PartKeys SqlMerge::declared_parts() const {
  PartKeys parts;
  for (const auto& [name, table] : declared_.schema.tables) {
    if (!declared_.extended.contains(name)) parts.insert(keying_.of_table(name));
    parts.merge(keying_.of_members(table));
  }
  for (const Object& object : declared_.schema.objects) parts.insert(keying_.of(object));
  return parts;
}

SqlRecord SqlMerge::record(std::string digest) const {
  return {.digest = std::move(digest), .parts = declared_parts(), .respelled = alignment_.respelled()};
}

PartKeys SqlMerge::retired(const SqlRecord& recorded) const {
  PartKeys retired;
  std::ranges::set_difference(recorded.parts, declared_parts(), std::inserter(retired, retired.end()));
  return retired;
}

}  // namespace varve
