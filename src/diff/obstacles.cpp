#include "diff/obstacles.hpp"

#include <algorithm>
#include <set>

#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/rules/rules.hpp"
#include "engine/rules/unchecked_sql.hpp"
#include "schema/dependencies.hpp"

namespace varve {
namespace {

std::string_view without_arguments(const Object& object) {
  return std::string_view(object.name).substr(0, object.name.find('('));
}

std::map<std::string, std::vector<ObjectId>> firing_orders(Dialect dialect, const Schema& schema) {
  std::map<std::string, std::vector<ObjectId>> orders;
  for (const Object& object : schema.objects) {
    if (object.kind == ObjectKind::trigger) orders[firing_event(dialect, object)].push_back(object.id());
  }
  return orders;
}

class ObstacleFinder {
 public:
  ObstacleFinder(Dialect dialect, const Schema& real, const Schema& target)
      : dialect_(dialect),
        engine_(capabilities_of(dialect)),
        real_(real),
        target_(target),
        present_(real),
        wanted_(target) {
    for (const Object& object : target.objects) {
      if (present_.object(object.id()) == nullptr && object.table.empty())
        new_names_.insert(without_arguments(object));
    }
    for (const Object& routine : redefined_routines(real, target)) redefined_.insert(routine.id());
    if (engine_.fires_triggers_in_order) note_triggers_out_of_turn();
    for (const Object& object : real.objects) {
      if (object.kind == ObjectKind::constraint && must_be_dropped(object)) lost_keys_.insert(object.table);
    }
  }

  void note(const Change& change) {
    const auto note_column = [&](std::set<ObjectId>& columns, const std::string& name) {
      for (std::string& table : with_descendants(real_, table_of(change)))
        columns.insert({ObjectKind::column, name, std::move(table)});
    };
    if (std::holds_alternative<DropTable>(change)) dropped_tables_.insert(table_of(change));
    if (const auto* drop = std::get_if<DropColumn>(&change)) note_column(dropped_columns_, drop->column.name);
    if (const auto* alter = std::get_if<AlterColumn>(&change);
        alter != nullptr && converts_values(*alter) && !edits_enum_in_place(*alter))
      note_column(retyped_columns_, alter->before.name);
    const auto* index = std::get_if<DropIndex>(&change);
    if (std::holds_alternative<DropPrimaryKey>(change) || (index != nullptr && index->index.unique))
      lost_keys_.insert(table_of(change));
  }

  [[nodiscard]] std::vector<Object> find() const {
    std::vector<Object> found = with_dependants(real_.objects, [this](const Object& object) {
      return must_be_dropped(object) || is_disturbed(object);
    });
    // The file carries these over from the database that it runs on.
    std::erase_if(found, [this](const Object& object) {
      if (!object.is_local()) return false;
      const Object* after = wanted_.object(object.id());
      const ObjectKind subject = object.subject().kind;
      return after != nullptr && !is_changed(object, *after) && subject >= ObjectKind::function &&
             subject != ObjectKind::statistics && subject != ObjectKind::operator_symbol &&
             !real_.tables.contains(object.table);
    });
    return found;
  }

 private:
  /// A trigger can be put only last, so all that come after a new or changed one are made again.
  void note_triggers_out_of_turn() {
    auto before = firing_orders(dialect_, real_);
    for (const auto& [event, triggers] : firing_orders(dialect_, target_)) {
      const std::vector<ObjectId>& old = before[event];
      auto next = old.begin();
      bool in_turn = true;
      for (const ObjectId& id : triggers) {
        next = std::find(next, old.end(), id);
        in_turn = in_turn && next != old.end() && !is_changed(*present_.object(id), *wanted_.object(id));
        if (!in_turn) out_of_turn_.insert(id);
      }
    }
  }

  /// One that goes for good can wait until the end, where the engine knows that nothing uses it any more.
  [[nodiscard]] bool must_be_dropped(const Object& object) const {
    if (const Object* after = wanted_.object(object.id())) {
      // The way back would restore a view before the one that it reads.
      const auto is_replaced = [this](const ObjectId& used) {
        const ObjectId view{ObjectKind::view, used.name};
        return present_.object(view) != nullptr && wanted_.object(view) != nullptr &&
               is_changed(*present_.object(view), *wanted_.object(view));
      };
      if (!engine_.transactional_ddl && is_changed(object, *after) &&
          std::ranges::any_of(object.uses, is_replaced))
        return true;
      return out_of_turn_.contains(object.id()) ||
             (is_changed(object, *after) && !rules_of(dialect_).changes_in_place(object, *after));
    }
    if (object.is_property())
      return object.aspect() == "OWNED BY of" || wanted_.has(object.subject()) ||
             !present_.has(object.subject());
    return !engine_.records_dependencies || !object.table.empty() ||
           object.kind >= ObjectKind::default_privileges || new_names_.contains(without_arguments(object)) ||
           target_.tables.contains(object.name);
  }

  [[nodiscard]] bool is_disturbed(const Object& object) const {
    // A table that is dropped and wanted is made again.
    if (dropped_tables_.contains(object.table))
      return !object.is_property() || target_.tables.contains(object.table);
    if (object.is_property() || !engine_.transactional_ddl) return false;
    return std::ranges::any_of(object.uses, [&](const ObjectId& used) {
      const std::string& table = used.kind == ObjectKind::table ? used.name : used.table;
      if (dropped_tables_.contains(table)) return true;
      if (engine_.records_dependencies) return is_disturbed_through(object, used, table);
      return std::ranges::any_of(dropped_columns_, [&](const ObjectId& column) {
        return column.table == table && may_use(dialect_, object, table, column.name);
      });
    });
  }

  [[nodiscard]] bool is_disturbed_through(const Object& object, const ObjectId& used,
                                          const std::string& table) const {
    const bool is_constraint = object.kind == ObjectKind::constraint;
    if (dropped_columns_.contains(used)) return true;
    if (retyped_columns_.contains(used) &&
        (object.blocks_retyping() || is_constraint || object.kind == ObjectKind::published_table))
      return true;
    if (redefined_.contains(used) && (is_constraint || object.kind == ObjectKind::index)) return true;
    // A view can group by a primary key alone.
    return lost_keys_.contains(table) &&
           object.definition.find(is_constraint ? " REFERENCES " : "GROUP BY") != std::string::npos;
  }

  Dialect dialect_;
  const Capabilities& engine_;
  const Schema& real_;
  const Schema& target_;
  SchemaIndex present_;
  SchemaIndex wanted_;
  std::set<std::string_view> new_names_;
  std::set<ObjectId> redefined_;
  std::set<ObjectId> out_of_turn_;
  std::set<std::string> dropped_tables_;
  std::set<ObjectId> dropped_columns_;
  std::set<ObjectId> retyped_columns_;
  std::set<std::string> lost_keys_;  ///< The tables that lose a unique key.
};

}  // namespace

bool is_changed(const Object& before, const Object& after) {
  return before.definition != after.definition || before.role != after.role ||
         before.session != after.session ||
         (before.kind == ObjectKind::extension && before.shape != after.shape);
}

std::vector<Object> obstacles(Dialect dialect, const Schema& real, const Schema& target,
                              const Changes& changes) {
  if (real.objects.empty()) return {};
  ObstacleFinder finder(dialect, real, target);
  for (const Change& change : changes) finder.note(change);
  return finder.find();
}

std::vector<Object> redefined_routines(const Schema& real, const Schema& target) {
  const SchemaIndex wanted(target);
  std::vector<Object> redefined;
  // The engine records no calls between bodies that it keeps as text.
  const auto is_redefined = [&](const Object& routine) {
    const Object* after = wanted.object(routine.id());
    return (after != nullptr && is_changed(routine, *after)) ||
           std::ranges::any_of(redefined, [&](const Object& other) {
             return routine.definition.find(other.bare_name()) != std::string::npos;
           });
  };
  for (std::size_t count = std::string::npos; count != redefined.size();) {
    count = redefined.size();
    for (const Object& object : real.objects) {
      const bool is_immutable =
          object.is_routine() && object.definition.find("\n IMMUTABLE") != std::string::npos;
      if (is_immutable && !contains(redefined, object) && is_redefined(object)) redefined.push_back(object);
    }
  }
  return redefined;
}

}  // namespace varve
