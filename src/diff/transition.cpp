#include "diff/transition.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/changes_between.hpp"
#include "diff/clearance.hpp"
#include "diff/commits.hpp"
#include "diff/compare.hpp"
#include "diff/composite_values.hpp"
#include "diff/fill_sources.hpp"
#include "diff/obstacles.hpp"
#include "diff/postponement.hpp"
#include "diff/schedule.hpp"
#include "diff/uses.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/rules/rules.hpp"
#include "engine/rules/unchecked_sql.hpp"
#include "schema/dependencies.hpp"
#include "schema/hazard.hpp"

namespace varve {
namespace {

using Files = std::vector<Changes>;

[[noreturn]] void refuse_transition(std::string message, std::string hint) {
  throw Error({.code = "cannot-migrate", .message = std::move(message), .hint = std::move(hint)});
}

/// Only a change in place needs the shape.
Object shapeless(Object object) {
  object.shape.clear();
  return object;
}

const Object& object_of(const Change& change) {
  const auto& [before, after] = std::get<ChangeObject>(change);
  return after ? *after
               : before.value();  // NOLINT(bugprone-unchecked-optional-access): it has one of the two.
}

/// A partition or an heir changes by itself while it is apart from its parent.
Hints with_backfills_inherited(Hints hints, const Schema& target) {
  for (const auto& [column, hint] : Hints(hints).columns) {
    if (hint.backfill.empty()) continue;
    for (const std::string& table : with_descendants(target, column.first))
      hints.columns.try_emplace({table, column.second}, hint);
  }
  return hints;
}

class Transition {
 public:
  Transition(Dialect dialect, Schema real, Schema target, Hints hints)
      : dialect_(dialect),
        engine_(capabilities_of(dialect)),
        real_(without_adopted_sequences(std::move(real), target)),
        goal_(std::move(target)),
        target_(within_reach(dialect, real_, goal_, frozen_)),
        hints_(with_backfills_inherited(std::move(hints), goal_)),
        present_(real_),
        wanted_(target_),
        present_uses_(dialect, real_, present_),
        wanted_uses_(dialect, target_, wanted_) {}

  Files files(const std::vector<std::string>& order, bool online) {
    clear_the_way();
    require_attributes_in_place(dialect_, changes_, real_, target_);
    note_fill_sources();
    plan_objects();
    Changes first = drops_before_tables();
    Changes early = extract(creations_, can_precede_tables());
    const bool has_objects = !first.empty() || !early.empty() || !creations_.empty() || !drops_.empty();
    Files files =
        schedule(dialect_, std::move(changes_), cleared_, in_order_of_use(order), online && !has_objects);
    if (!has_objects && files.empty()) require_nothing_left();
    if (!has_objects) return files;
    for (Changes& file : files) prepend_what_it_uses(file);
    Changes giving_way = extract(drops_, [this](const Change& change) {
      const Object& object = object_of(change);
      return !engine_.transactional_ddl && (!object.table.empty() || wanted_.object(object.id()) != nullptr);
    });
    Changes last =
        joined({std::move(returns_), std::move(giving_way), std::move(creations_), std::move(drops_)});
    // What is dropped to be made again must come back in the same transaction.
    const bool is_atomic = engine_.transactional_ddl && (!first.empty() || files.size() <= 1);
    files.insert(files.begin(), {std::move(first), std::move(early)});
    files.push_back(std::move(last));
    if (is_atomic) files = {joined(std::move(files))};
    std::erase(files, Changes());
    return online ? cut_for_writers(std::move(files)) : files;
  }

 private:
  /// A sequence that becomes a serial column's stays as it is.
  static Schema without_adopted_sequences(Schema real, const Schema& target) {
    for (const auto& [name, table] : target.tables) {
      const Table* old = find_in(real.tables, name);
      for (const Column& column : table.columns) {
        const Column* before =
            old != nullptr && !column.sequence.empty() ? find_named(old->columns, column.name) : nullptr;
        if (before == nullptr || before->default_sql.find(column.sequence) == std::string::npos) continue;
        const ObjectId id = sequence_of(table, column);
        std::erase_if(real.objects, [&](const Object& object) {
          return object.id() == id || (object.is_property() && object.subject() == id);
        });
      }
    }
    return real;
  }

  /// What was put off, and what no statement changes, must not pass for done.
  void require_nothing_left() const {
    for (const auto& [name, wanted] : goal_.tables) {
      const Table* table = find_in(real_.tables, name);
      if (table == nullptr || *table == wanted) continue;
      const auto has_share = [&](const auto& share) { return contains(table->lineage.attached, share); };
      if (differences(*table, wanted, {dialect_, Strictness::structure}).empty() &&
          std::ranges::all_of(wanted.lineage.attached, has_share))
        continue;
      refuse_transition(
          fmt::format("varve finds no statements that give {} its declared indexes and constraints", name),
          "make this change in a hand-written migration (`varve new`), and run `varve generate` again");
    }
  }

  /// Clearing a table can disturb more objects, which more members may use.
  void clear_the_way() {
    const std::vector<Object> redefined = redefined_routines(real_, target_);
    for (bool settled = false; !settled;) {
      cleared_ = cleared(dialect_, real_, goal_, obstacles_, redefined);
      for (const std::string& name : frozen_) target_.tables[name] = cleared_.tables.at(name);
      clearing_.clear();
      const Changes removals = remove_repartitioned_tables();
      keep_values_of_generated_columns();
      changes_ = changes_between(dialect_, cleared_, target_, hints_);
      append(clearing_, removals);
      std::vector<Object> found = obstacles(dialect_, real_, target_, joined({clearing_, changes_}));
      settled = found.size() <= obstacles_.size() || real_.table_uses.empty();
      if (found.size() > obstacles_.size()) obstacles_ = std::move(found);
    }
    alter_cosmetics();
    drop_descendants_first();
  }

  /// Otherwise the way back would restore them under a parent that is still changed.
  void drop_descendants_first() {
    for (Change& change : changes_) {
      if (auto* drop = std::get_if<DropTable>(&change))
        drop->definition = with_ancestors_cleared(drop->definition, real_, cleared_);
    }
    Changes drops = extract(changes_, [&](const Change& change) {
      if (!is_one_of<DropTable>(change)) return false;
      const std::string& name = table_of(change);
      const auto is_above_it = [&](const Change& other) {
        return !is_one_of<DropTable, CreateTable>(other) && table_of(other) != name &&
               contains(with_descendants(cleared_, table_of(other)), name);
      };
      const auto refers_to_it = [&](const auto& entry) {
        return std::ranges::count(entry.second.foreign_keys, name, &ForeignKey::target) > 0;
      };
      return !cleared_.tables.at(name).lineage.parents.empty() &&
             std::ranges::any_of(changes_, is_above_it) &&
             std::ranges::none_of(cleared_.tables, refers_to_it);
    });
    append(clearing_, joined(schedule(dialect_, std::move(drops), cleared_, {}, /*online=*/false)));
  }

  Changes remove_repartitioned_tables() {
    std::vector<std::string> roots;
    const auto is_remade = [this](const std::string& name) {
      return is_repartitioned(dialect_, real_, target_, name);
    };
    for (auto& [name, table] : cleared_.tables) {
      std::erase_if(table.foreign_keys, [&](const ForeignKey& key) { return is_remade(key.target); });
      if (is_remade(name) && std::ranges::none_of(table.lineage.parents, is_remade)) roots.push_back(name);
    }
    for (const std::string& root : roots) release_sequences_of(real_.tables.at(root));
    if (cleared_.tables != real_.tables)
      clearing_ =
          joined(schedule(dialect_, changes_between(dialect_, real_, cleared_, {}), real_, {}, false));
    Changes removals;
    returns_.clear();
    for (const std::string& root : roots) {
      const std::vector<std::string> columns =
          columns_to_carry(cleared_.tables.at(root), target_.tables.at(root));
      removals.emplace_back(CarryRows{root, columns, CarryRows::Way::out});
      returns_.emplace_back(CarryRows{root, columns, CarryRows::Way::back});
      const std::vector<std::string> family = with_descendants(cleared_, root);
      for (const std::string& name : std::views::reverse(family)) {
        removals.emplace_back(DropTable{with_ancestors_cleared(cleared_.tables.at(name), real_, cleared_)});
        cleared_.tables.erase(name);
      }
    }
    return removals;
  }

  /// A former partition still draws from them.
  void release_sequences_of(const Table& owner) {
    for (auto& [name, table] : cleared_.tables) {
      for (Column& column : table.columns) {
        const auto is_drawn_from = [&](const Column& serial) {
          return !serial.sequence.empty() && column.default_sql.find(serial.sequence) != std::string::npos;
        };
        if (table.lineage.bound.empty() && std::ranges::any_of(owner.columns, is_drawn_from))
          column.default_sql.clear();
      }
    }
  }

  static std::vector<std::string> columns_to_carry(const Table& table, const Table& wanted) {
    const auto refuse = [&](const Column& column) {
      refuse_transition(
          fmt::format("{} is made again to be partitioned in another way, and its column {} changes too",
                      table.name, column.name),
          "change the columns and run `varve generate`, and then change the partitioning");
    };
    std::vector<std::string> columns;
    for (const Column& column : table.columns) {
      const Column* after = find_named(wanted.columns, column.name);
      if (after == nullptr || !holds_every_value(column.type, after->type)) refuse(column);
      if (after->generated.empty()) columns.push_back(column.name);
    }
    for (const Column& column : wanted.columns) {
      if (find_named(table.columns, column.name) == nullptr &&
          !hazards_of(AddColumn{table.name, column}).empty())
        refuse(column);
    }
    return columns;
  }

  /// A generated column that becomes a plain one is filled from its old expression.
  void keep_values_of_generated_columns() {
    for (const auto& [name, table] : real_.tables) {
      const Table* wanted = find_in(target_.tables, name);
      for (const Column& column : table.columns) {
        const Column* after = wanted != nullptr && !column.generated.empty()
                                  ? find_named(wanted->columns, column.name)
                                  : nullptr;
        if (after != nullptr && after->generated.empty())
          hints_.columns[{name, column.name}].backfill = column.generated;
      }
    }
  }

  void alter_cosmetics() {
    for (const auto& [name, table] : cleared_.tables) {
      const Table* wanted = find_in(target_.tables, name);
      for (const Column& column : table.columns) {
        const Column* after = wanted != nullptr ? find_named(wanted->columns, column.name) : nullptr;
        if (after != nullptr && *after == column && !are_identical(column, *after))
          changes_.emplace_back(AlterColumn{name, column, *after});
      }
    }
  }

  void note_fill_sources() {
    fill_sources_ = fill_sources(dialect_, changes_, real_, target_);
    for (const auto& [table, sources] : fill_sources_)
      append(target_.table_uses[table], std::vector(sources.begin(), sources.end()));
  }

  void plan_objects() {
    std::set<ObjectId> aside;
    for (const Object& object : obstacles_) aside.insert(object.id());
    for (const Object& object : target_.objects) {
      const Object* old = present_.object(object.id());
      if (old != nullptr && old->kind == ObjectKind::table && aside.contains(object.id())) {
        refuse_transition(
            fmt::format("the virtual table {} cannot be made again with its rows", object.name),
            "declare it under another name, and fill that in a hand-written migration (`varve new`)");
      }
      if (old == nullptr || aside.contains(object.id())) {
        creations_.emplace_back(ChangeObject{.after = shapeless(object)});
      } else if (is_changed(*old, object)) {
        creations_.emplace_back(ChangeObject{*old, object});
      }
    }
    for (const Object& object : std::views::reverse(real_.objects)) {
      // What is said of a table or its members goes with them.
      const bool goes_along = object.is_property() && real_.tables.contains(object.table) &&
                              present_.object(object.subject()) == nullptr;
      if (aside.contains(object.id()) || (wanted_.object(object.id()) == nullptr && !goes_along))
        drops_.emplace_back(ChangeObject{.before = with_its_turn(shapeless(object), aside)});
    }
    aside_ = std::move(aside);
  }

  /// Otherwise the way back would put a trigger after those that stay.
  [[nodiscard]] Object with_its_turn(Object object, const std::set<ObjectId>& aside) const {
    if (!engine_.fires_triggers_in_order || object.kind != ObjectKind::trigger) return object;
    for (const Object* later : triggers_after(dialect_, real_, object)) {
      if (aside.contains(later->id())) continue;
      object.definition = rules_of(dialect_).placed_before(object, *later);
      break;
    }
    return object;
  }

  /// What uses the tables goes before they are cleared, and what they use after. Without transactions, a view
  /// or a trigger stays for as long as it can.
  Changes drops_before_tables() {
    Changes drops = extract(drops_, [this](const Change& change) {
      const Object& object = object_of(change);
      const bool loses_table = real_.tables.contains(object.table) && !target_.tables.contains(object.table);
      return aside_.contains(object.id()) &&
             (engine_.transactional_ddl || loses_table || target_.tables.contains(object.name));
    });
    const std::set<ObjectId> used = present_uses_.of_all_tables();
    Changes used_ones =
        extract(drops, [&](const Change& change) { return used.contains(object_of(change).id()); });
    return joined({std::move(drops), std::move(clearing_), std::move(used_ones)});
  }

  /// Types, sequences and functions, which columns may use. A new body may need the new columns, though.
  [[nodiscard]] std::function<bool(const Change&)> can_precede_tables() const {
    std::set<ObjectId> late;
    for (const Object& object : with_dependants(target_.objects, needs_a_table)) late.insert(object.id());
    return [this, late, used = wanted_uses_.of_all_tables()](const Change& change) {
      const Object& object = object_of(change);
      if (!engine_.records_dependencies) return object.kind == ObjectKind::sequence;
      const bool is_mapping =
          object.is_property() && object.subject().kind == ObjectKind::text_search_configuration;
      const bool has_new_body =
          object.is_routine() && std::get<ChangeObject>(change).before && !used.contains(object.id());
      return (object.kind < ObjectKind::table || is_mapping) && !late.contains(object.id()) && !has_new_body;
    };
  }

  [[nodiscard]] std::vector<std::string> in_order_of_use(const std::vector<std::string>& order) const {
    if (target_.table_uses.empty()) return order;
    std::vector<Object> nodes = target_.objects;
    for (const std::string& table : order) {
      const auto* uses = find_in(target_.table_uses, table);
      nodes.push_back({.kind = ObjectKind::table,
                       .name = table,
                       .uses = uses != nullptr ? *uses : std::vector<ObjectId>()});
    }
    std::vector<std::string> tables;
    for (Object& node : in_dependency_order(std::move(nodes))) {
      if (node.kind == ObjectKind::table) tables.push_back(std::move(node.name));
    }
    return tables;
  }

  /// The objects that need other tables. A fill gets even those that need its own.
  void prepend_what_it_uses(Changes& file) {
    const std::string table = table_of(file.front());
    const std::set<ObjectId> used = wanted_uses_.of(table);
    if (used.empty()) return;
    const auto* sources = std::ranges::any_of(file, fills_rows) ? find_in(fill_sources_, table) : nullptr;
    const auto is_read = [&](const Change& change) {
      return sources != nullptr && sources->contains(object_of(change).id());
    };
    Changes needed = extract(creations_, [&](const Change& change) {
      return is_read(change) ||
             (used.contains(object_of(change).id()) && !uses_table(object_of(change), table));
    });
    file = joined({extract(drops_, is_read), std::move(needed), std::move(file)});
  }

  /// Indexes move to files of their own, so what needs one waits until the end.
  [[nodiscard]] Files cut_for_writers(Files whole) const {
    Files files;
    for (Changes& file : whole) {
      Files parts = cut_at_commits(dialect_, std::move(file), real_, /*online=*/true);
      const auto needs_a_member = [&](const Change& change) {
        if (parts.size() == 1 || !is_one_of<ChangeObject>(change) || !std::get<ChangeObject>(change).after)
          return false;
        const Object& object = object_of(change);
        const ObjectKind kind = object.is_property() ? object.subject().kind : object.kind;
        return real_.tables.contains(object.table) &&
               (kind == ObjectKind::constraint || kind == ObjectKind::index);
      };
      parts.push_back(parts.empty() ? Changes() : extract(parts.front(), needs_a_member));
      append(files, std::move(parts));
    }
    std::erase(files, Changes());
    return files;
  }

  Dialect dialect_;
  const Capabilities& engine_;
  const Schema real_;
  const Schema goal_;
  std::vector<std::string> frozen_;
  Schema target_;  ///< Of this round.
  Hints hints_;
  SchemaIndex present_;
  SchemaIndex wanted_;
  Uses present_uses_;
  Uses wanted_uses_;

  std::map<std::string, std::set<ObjectId>> fill_sources_;
  std::vector<Object> obstacles_;
  std::set<ObjectId> aside_;  ///< Their ids.
  Schema cleared_;            ///< The tables, with nothing in the way.
  Changes clearing_;          ///< From `real_` to those.
  Changes changes_;           ///< From those to `target_`.
  Changes returns_;           ///< Of the rows of tables that are made again.
  Changes creations_;         ///< With the changes in place.
  Changes drops_;
};

}  // namespace

std::vector<Changes> transition(Dialect dialect, Schema real, Schema target, Hints hints,
                                const std::vector<std::string>& order, bool online) {
  return Transition(dialect, std::move(real), std::move(target), std::move(hints)).files(order, online);
}

Changes with_objects_remade(Dialect dialect, const Changes& changes, Schema schema) {
  Changes result;
  for (const Change& change : changes) {
    Changes steps{change};
    const auto* object = std::get_if<ChangeObject>(&change);
    if (object != nullptr && object->before && object->after &&
        !rules_of(dialect).changes_in_place(*object->before, *object->after)) {
      Schema target = schema;
      apply(change, target);
      steps = joined(transition(dialect, schema, std::move(target), {}, {}, /*online=*/false));
      // It must be as the file left it, and not just as it is.
      for (Change& step : steps) {
        auto* drop = std::get_if<ChangeObject>(&step);
        if (drop != nullptr && drop->before && drop->before->id() == object->before->id())
          drop->before = object->before;
      }
    }
    for (const Change& step : steps) follow(dialect, step, schema);
    append(result, std::move(steps));
  }
  return result;
}

Changes without_carried_drops(const Changes& changes) {
  Changes rest;
  bool held = false;
  for (const Change& change : changes) {
    const auto* carry = std::get_if<CarryRows>(&change);
    held = (carry != nullptr && carry->way == CarryRows::Way::out) || (held && is_one_of<DropTable>(change));
    if (!held) rest.push_back(change);
  }
  return rest;
}

}  // namespace varve
