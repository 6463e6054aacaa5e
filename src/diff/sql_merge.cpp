#include "diff/sql_merge.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/rules/impact.hpp"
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

[[noreturn]] void refuse_to_strand(const std::string& table, const Definition& part,
                                   const std::string& needed) {
  throw Error(
      {.code = "column-in-use",
       .message = fmt::format("the {} {} of {} needs {}, which would be gone", kind_of(part), name_of(part),
                              table, needed),
       .hint = "the schema does not declare it, so drop it first in a hand-written migration (`varve new`)"});
}

/// The engine would drop an undeclared index or check along with its column, or leave a key dangling.
void require_parts_intact(Dialect dialect, const Schema& real, const Schema& target, const Schema& declared) {
  for (const auto& [name, table] : target.tables) {
    const Table* old = find_in(real.tables, name);
    if (old == nullptr) continue;
    const Table* own = find_in(declared.tables, name);
    for (const ForeignKey& key : table.foreign_keys) {
      const Table* parent = find_in(real.tables, key.target);
      if (parent == nullptr || (own != nullptr && contains(own->foreign_keys, key))) continue;
      const Table* kept = find_in(target.tables, key.target);
      if (kept == nullptr) refuse_to_strand(name, key, key.target);
      for (const std::string& column : key.target_columns) {
        if (find_named(parent->columns, column) != nullptr && find_named(kept->columns, column) == nullptr)
          refuse_to_strand(name, key, key.target + "." + column);
      }
    }
    for (const Column& column : old->columns) {
      if (find_named(table.columns, column.name) != nullptr) continue;
      for (const Definition& part : parts_of(table)) {
        if (is_built_on(dialect, part, column.name) && (own == nullptr || !contains(parts_of(*own), part)))
          refuse_to_strand(name, part, name + "." + column.name);
      }
    }
  }
}

/// SQLite takes a key to any name, and then refuses every row.
void require_parents(const Declaration& declared, const Schema& target) {
  for (const auto& [name, table] : declared.schema.tables) {
    for (const ForeignKey& key : table.foreign_keys) {
      const auto is_parent = [&](const auto& entry) { return equal_ignoring_case(entry.first, key.target); };
      if (target.tables.contains(key.target) || std::ranges::any_of(target.tables, is_parent)) continue;
      throw Error({.code = "broken-definition",
                   .message = fmt::format("{}.{} refers to the table {}, which would not exist", name,
                                          join(key.columns, "+"), key.target),
                   .hint = "declare that table, or remove the reference",
                   .location = declared_at(declared.origins, name, key.columns.front())});
    }
  }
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

Hints SqlMerge::renames_in(const Schema& real) const {
  const auto table_called = [&](const std::string& name) -> const Table* {
    if (const Table* table = find_in(real.tables, name);
        table != nullptr || capabilities_of(dialect_).case_sensitive_tables)
      return table;
    const auto* entry =
        find_where(real.tables, [&](const auto& each) { return equal_ignoring_case(each.first, name); });
    return entry != nullptr ? &entry->second : nullptr;
  };
  const auto column_called = [&](const Table& table, const std::string& name) {
    return find_where(table.columns, [&](const Column& each) {
      return capabilities_of(dialect_).case_sensitive_names ? each.name == name
                                                            : equal_ignoring_case(each.name, name);
    });
  };
  Hints renames;
  for (const auto& [name, table] : declared_.schema.tables) {
    const Table* old = table_called(name);
    const std::string* from = find_in(declared_.hints.tables_renamed_from, name);
    if (old == nullptr && from != nullptr && (old = table_called(*from)) != nullptr)
      renames.tables_renamed_from[name] = old->name;
    if (old == nullptr) continue;
    const std::string& now = renames.tables_renamed_from.contains(name) ? name : old->name;
    for (const Column& column : table.columns) {
      const ColumnHint* hint = find_in(declared_.hints.columns, std::pair(name, column.name));
      const Column* source = column_called(*old, column.name);
      if (source != nullptr && (source->name == column.name || capabilities_of(dialect_).keeps_sql_text))
        continue;
      if (source == nullptr && hint != nullptr) source = column_called(*old, hint->renamed_from);
      if (source != nullptr) renames.columns[{now, column.name}].renamed_from = source->name;
    }
  }
  return renames;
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
    const Table* old = find_in(first_->tables, name);
    const PartKeys known = old != nullptr ? keying_.of_members(*old) : PartKeys();
    std::ranges::set_difference(keying_.of_members(table), known, std::inserter(owned_, owned_.end()));
  }
  const bool grants_by_default = std::ranges::any_of(real.objects, [this](const Object& object) {
    return object.kind == ObjectKind::default_privileges && !owns(object);
  });
  const SchemaIndex known(*first_);
  for (const Object& object : real.objects) {
    if (known.object(object.id()) == nullptr && !of_models_.contains(keying_.of_table(object.table)) &&
        !(grants_by_default && object.kind == ObjectKind::grant))
      owned_.insert(keying_.of(object));
  }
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
  for (const Object& object : first_->objects) {
    if (object.is_property() && object.kind != ObjectKind::sequence_name && !owns(object) &&
        present.object(object.id()) == nullptr && present.has(object.subject()))
      target.objects.push_back(object);
  }
  // What is attached to something goes with it, and takes its own properties along.
  for (std::size_t count = 0; count != target.objects.size();) {
    count = target.objects.size();
    const SchemaIndex wanted(target);
    const auto goes = [&](const ObjectId& id) { return present.has(id) && !wanted.has(id); };
    std::vector<Object> kept;
    for (const Object& object : target.objects) {
      const bool loses_holder = goes({ObjectKind::table, object.table}) ||
                                goes({ObjectKind::view, object.table}) ||
                                goes({ObjectKind::materialized_view, object.table});
      if (owns(object) || !(loses_holder || (object.is_property() && goes(object.subject()))))
        kept.push_back(object);
    }
    target.objects = std::move(kept);
  }
  target.objects = in_dependency_order(std::move(target.objects));
}

Schema SqlMerge::target_for(Schema real) {
  if (first_) {
    own_side_effects(real);
  } else {
    take_letter_case(dialect_, declared_, real);
    first_ = real;
  }
  Schema target = real;
  std::erase_if(target.tables, [this](const auto& entry) {
    return owned_.contains(keying_.of_table(entry.first)) && !declared_.schema.tables.contains(entry.first);
  });
  for (auto& [name, table] : target.tables) merge_table(table, find_in(declared_.schema.tables, name));
  for (const auto& [name, table] : declared_.schema.tables) {
    if (!declared_.extended.contains(name)) {
      target.tables.try_emplace(name, table);
      target.table_uses.erase(name);
    }
    if (const auto* uses = find_in(declared_.schema.table_uses, name)) append(target.table_uses[name], *uses);
  }
  merge_objects(real, target);
  require_parts_intact(dialect_, real, target, declared_.schema);
  if (!capabilities_of(dialect_).checks_references) require_parents(declared_, target);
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
