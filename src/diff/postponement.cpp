#include "diff/postponement.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/clearance.hpp"
#include "diff/obstacles.hpp"
#include "diff/partition_indexes.hpp"
#include "diff/soundness.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/common/ddl.hpp"
#include "engine/rules/unchecked_sql.hpp"
#include "schema/dependencies.hpp"
#include "sql/expression.hpp"

namespace varve {
namespace {

bool has_same_members(const Table& a, const Table& b) {
  return std::tie(a.columns, a.primary_key, a.indexes, a.checks) ==
         std::tie(b.columns, b.primary_key, b.indexes, b.checks);
}

bool has_changing_ancestor(const Table& table, const Schema& real, const Schema& target) {
  return std::ranges::any_of(table.lineage.parents, [&](const std::string& name) {
    const Table* parent = find_in(real.tables, name);
    const Table* wanted = find_in(target.tables, name);
    return parent != nullptr && wanted != nullptr &&
           (!has_same_members(*parent, *wanted) || has_changing_ancestor(*parent, real, target));
  });
}

/// A default, an index or a check can call a routine that needs the very table.
void put_off_calls(Dialect dialect, Table& table, const Table* old, const Object& routine) {
  const auto calls = [&](std::string_view sql) { return refers_to(dialect, sql, routine); };
  for (Column& column : table.columns) {
    // Put off, it would leave the rows NULL. One that reads its own column has nothing to give them.
    const bool is_for_old_rows =
        old != nullptr && find_named(old->columns, column.name) == nullptr &&
        !contains(routine.uses, ObjectId{ObjectKind::column, column.name, table.name});
    if (calls(column.default_sql) && !is_for_old_rows) column.default_sql.clear();
  }
  std::erase_if(table.checks, [&](const Check& check) { return calls(check.expression); });
  std::erase_if(table.indexes, [&](const Index& index) {
    return (old == nullptr || !contains(old->indexes, index)) &&
           (calls(index.where) || std::ranges::any_of(index.parts, calls, &IndexPart::expression));
  });
}

/// Without transactions, a column or a table goes only after the views and triggers have ceased to use it.
/// They keep working meanwhile, and can be restored on the way back.
Schema with_what_objects_still_use(Dialect dialect, const Schema& real, Schema target) {
  const SchemaIndex wanted(target);
  std::vector<const Object*> leaving;
  for (const Object& object : real.objects) {
    const Object* after = wanted.object(object.id());
    if ((object.is_view() || object.kind == ObjectKind::trigger) &&
        (after == nullptr || is_changed(object, *after)))
      leaving.push_back(&object);
  }
  for (const auto& [name, table] : real.tables) {
    Table* after = find_in(target.tables, name);
    const auto is_used = [&](const auto&... part) {
      return std::ranges::any_of(
          leaving, [&](const Object* object) { return may_use(dialect, *object, table.name, part...); });
    };
    if (after == nullptr) {
      if (is_used() && find_named(target.objects, name) == nullptr) target.tables.emplace(name, table);
      continue;
    }
    for (const Column& column : table.columns) {
      if (find_named(after->columns, column.name) == nullptr && !column.auto_increment &&
          is_used(column.name))
        after->columns.push_back(column);
    }
    // A generated column that stays needs its own sources.
    for (const Column& column : table.columns) {
      const auto reads_it = [&](const Column& other) {
        return mentions(dialect, other.generated, column.name);
      };
      if (find_named(after->columns, column.name) == nullptr && std::ranges::any_of(after->columns, reads_it))
        after->columns.push_back(column);
    }
  }
  return target;
}

class Postponement {
 public:
  Postponement(Dialect dialect, const Schema& real, const Schema& target)
      : dialect_(dialect), real_(real), target_(target), present_(real) {
    const auto is_new = [this](const Object& object) {
      const Object* old = present_.object(object.id());
      return old == nullptr || old->definition != object.definition;
    };
    for (Object& object : with_dependants(target.objects, needs_a_table)) {
      if (object.is_routine() && is_new(object)) late_routines_.push_back(std::move(object));
    }
  }

  [[nodiscard]] Table within_reach(Table table) const {
    const Table* old =
        is_repartitioned(dialect_, real_, target_, table.name) ? nullptr : find_in(real_.tables, table.name);
    if (old != nullptr) put_off_unready_indexes(table, real_, target_);
    const auto* uses = find_in(target_.table_uses, table.name);
    for (const Object& routine : late_routines_) {
      if (uses != nullptr && contains(*uses, routine.id()) && uses_table(routine, table.name))
        put_off_calls(dialect_, table, old, routine);
    }
    // A new table takes every constraint for valid.
    const auto is_unchecked = [&](const auto& constraint) {
      return old == nullptr && constraint.extra.ends_with("NOT VALID");
    };
    std::erase_if(table.checks, is_unchecked);
    std::erase_if(table.foreign_keys,
                  [&](const ForeignKey& key) { return is_unchecked(key) || must_wait(key); });
    return table;
  }

 private:
  /// A key needs its parent's rows, and a unique constraint that may be an object, which comes after the
  /// tables.
  [[nodiscard]] bool must_wait(const ForeignKey& key) const {
    if (is_repartitioned(dialect_, real_, target_, key.target)) return true;
    const Table* parent = find_in(target_.tables, key.target);
    if (parent == nullptr || is_key_of(*parent, key.target_columns)) return false;
    return std::ranges::any_of(target_.objects, [&](const Object& object) {
      if (object.kind != ObjectKind::constraint || object.table != key.target) return false;
      const Object* built = present_.object(object.id());
      return built == nullptr || built->definition != object.definition;
    });
  }

  Dialect dialect_;
  const Schema& real_;
  const Schema& target_;
  SchemaIndex present_;
  std::vector<Object> late_routines_;
};

}  // namespace

ObjectId sequence_of(const Table& table, const Column& column) {
  return {ObjectKind::sequence, table.schema + (table.schema.empty() ? "" : ".") + column.sequence};
}

bool is_repartitioned(Dialect dialect, const Schema& real, const Schema& target, const std::string& table) {
  const Table* old = find_in(real.tables, table);
  if (old == nullptr) return false;
  const Table* wanted = find_in(target.tables, table);
  if (wanted != nullptr && !syntax_of(dialect).partition_clauses &&
      !(old->options.empty() && wanted->options.empty())) {
    const std::string_view key = partitioning_in(dialect, old->options);
    const auto is_retyped_key = [&](const Column& column) {
      const Column* after = find_named(wanted->columns, column.name);
      return after != nullptr && after->type != column.type && mentions(dialect, key, column.name);
    };
    if (key != partitioning_in(dialect, wanted->options) || std::ranges::any_of(old->columns, is_retyped_key))
      return true;
  }
  return !old->lineage.bound.empty() && is_repartitioned(dialect, real, target, old->lineage.parents.front());
}

Schema within_reach(Dialect dialect, const Schema& real, const Schema& target,
                    std::vector<std::string>& frozen) {
  if (!capabilities_of(dialect).transactional_ddl) return with_what_objects_still_use(dialect, real, target);
  if (!capabilities_of(dialect).records_dependencies) return target;
  Schema reachable = target;
  const Postponement postponement(dialect, real, target);
  for (auto& [name, table] : reachable.tables) table = postponement.within_reach(std::move(table));
  for (const auto& [name, table] : real.tables) {
    const Table* wanted = find_in(reachable.tables, name);
    if (wanted != nullptr && wanted->lineage.bound == table.lineage.bound &&
        has_changing_ancestor(table, real, reachable) && !is_repartitioned(dialect, real, target, name))
      frozen.push_back(name);
  }
  for (const std::string& name : frozen) reachable.tables[name] = real.tables.at(name);
  const SchemaIndex whole(target);
  const SchemaIndex part(reachable);
  std::vector<Object> objects;
  for (const Object& object : target.objects) {
    if (!object.is_property() || !whole.has(object.subject()) || part.has(object.subject()))
      objects.push_back(object);
  }
  reachable.objects = std::move(objects);
  return reachable;
}

}  // namespace varve
