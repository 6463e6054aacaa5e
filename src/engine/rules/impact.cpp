#include "engine/rules/impact.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/common/ddl.hpp"
#include "engine/common/respelling.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/rules/built_on.hpp"
#include "engine/rules/unchecked_sql.hpp"
#include "schema/dependencies.hpp"
#include "schema/hazard.hpp"
#include "schema/physical_names.hpp"
#include "sql/expression.hpp"

namespace varve {
namespace {

constexpr std::string_view kPartitionOf = "PARTITION OF";

/// Whether a partition or an heir has the part only because this table, its ancestor, has.
bool is_handed_down(const Table& ancestor, const Definition& part) {
  return std::ranges::any_of(parts_of(ancestor), [&](const Definition& each) {
    const auto* own = std::get_if<Index>(&each);
    const auto* copy = std::get_if<Index>(&part);
    if (own == nullptr || copy == nullptr)
      return each.index() == part.index() && name_of(each) == name_of(part);
    return std::tie(own->parts, own->unique, own->where, own->method) ==
           std::tie(copy->parts, copy->unique, copy->where, copy->method);
  });
}

/// What goes wrong if the SQL names a value whose rows move, without naming where they move to.
std::string stale_value_in(Dialect dialect, const std::string& sql, const AlterColumn& change) {
  const std::string strings = "\n" + strings_in(dialect, sql);
  const auto names = [&](const std::string& value) {
    return strings.find("\n" + value + "\n") != std::string::npos;
  };
  for (const auto& [from, to] : change.renamed_values) {
    if (from != to && names(from) && (!names(to) || change.renamed_values.contains(to)))
      return fmt::format("names `{}`, but those rows of {}.{} move to `{}`", from, change.table,
                         change.after.name, to);
  }
  return "";
}

/// Whether PostgreSQL's counter goes on with options that the file states afresh.
bool restates_counter(const AlterColumn& change) {
  const Column& before = change.before;
  const Column& after = change.after;
  return has_counter(before) && has_counter(after) &&
         (before.extra != after.extra || before.sequence.empty() != after.sequence.empty());
}

class ImpactFinder {
 public:
  ImpactFinder(Dialect dialect, const Schema& schema)
      : dialect_(dialect), engine_(capabilities_of(dialect)), schema_(schema) {}

  void follow(const Change& change) {
    const auto* rename = std::get_if<RenameTable>(&change);
    const std::string& name = rename != nullptr ? rename->from : table_of(change);
    const std::string* original = find_in(table_origins_, name);
    table_ = find_in(schema_.tables, original != nullptr ? *original : name);
    if (table_ != nullptr || std::holds_alternative<ChangeObject>(change))
      std::visit([this](const auto& each) { this->examine(each); }, change);
  }

  /// After the changes, since a part that one of them names is not also a bystander.
  std::vector<AffectedPart> finish(const std::vector<Rebuild>& rebuilds, const std::vector<Object>& remade) {
    for (AffectedPart& bystander : bystanders_) {
      AffectedPart* known = find(bystander.part);
      if (known == nullptr)
        parts_.push_back(std::move(bystander));
      else if (!known->harm.empty() && known->breakage.empty())
        known->breakage = std::move(bystander.breakage);
    }
    for (const Rebuild& rebuild : rebuilds) {
      const Table* table = find_in(schema_.tables, rebuild.table);
      if (table == nullptr) continue;
      for (Definition& part : parts_of(*table)) note_remade(table->name, std::move(part));
      for (const Object& object : schema_.objects) {
        if (object.table == table->name) note_remade(object.table, object);
      }
    }
    for (const Object& object : remade) {
      const Object* own =
          find_where(schema_.objects, [&](const Object& each) { return each.id() == object.id(); });
      if (own != nullptr && !own->is_local()) note_remade(own->table, *own);
    }
    return std::move(parts_);
  }

 private:
  AffectedPart* find(const Expectation& part) {
    return find_where(parts_, [&](const AffectedPart& each) {
      return each.part.table == part.table && each.part.definition == part.definition;
    });
  }

  [[nodiscard]] bool contains_part(const Expectation& part) const {
    return std::ranges::count(parts_, part, &AffectedPart::part) > 0;
  }

  void note_remade(const std::string& table, Definition definition) {
    Expectation part{Impact::remake, table, std::move(definition)};
    AffectedPart* known = find(part);
    if (known == nullptr) parts_.push_back({std::move(part)});
    if (known != nullptr && !known->stated) known->part.impact = Impact::remake;
  }

  void note_bystander(Impact impact, const std::string& table, Definition definition, std::string harm,
                      std::string breakage = {}) {
    const auto* object = std::get_if<Object>(&definition);
    if (object != nullptr && object->is_local() && impact == Impact::affect) return;
    bystanders_.push_back({{impact, table, std::move(definition)}, std::move(harm), std::move(breakage)});
  }

  template <class Test>
  void note_parts(const Table& table, Impact impact, const std::string& harm, Test test) {
    for (Definition& part : parts_of(table)) {
      if (test(part)) note_bystander(impact, table.name, std::move(part), harm);
    }
  }

  /// The objects whose text may use a table, or one of its columns, that is to lose its name.
  void note_texts_naming(const std::string& harm, bool renames, const std::string& table,
                         const std::string& column = {}) {
    for (const Object& object : schema_.objects) {
      if (renames && follows_renames(dialect_, object)) continue;
      if (column.empty() ? !may_use(dialect_, object, table) : !may_use(dialect_, object, table, column))
        continue;
      // The engine can be asked whether a view still works, but not whether an old name now means another
      // thing.
      const bool breaks = renames || (!object.body.empty() && (!column.empty() || object.table != table));
      note_bystander(Impact::affect, object.table, object, harm, breaks ? uses_gone(table, column) : "");
    }
  }

  static std::string uses_gone(const std::string& table, const std::string& column) {
    return fmt::format("uses {}{}{}, which would be gone", table, column.empty() ? "" : ".", column);
  }

  /// The foreign keys that point at the table, and whose target columns pass the test.
  template <class Test>
  void note_keys_to(const std::string& harm, Test test) {
    for (const auto& [name, child] : schema_.tables) {
      for (const ForeignKey& key : child.foreign_keys) {
        if (key.target == table_->name &&
            test(key.target_columns.empty() ? table_->primary_key.columns : key.target_columns))
          note_bystander(Impact::affect, name, key, harm);
      }
    }
  }

  /// Null for a column that this file has added.
  [[nodiscard]] const Column* column_called(const std::string& name) const {
    const std::string* original = find_in(column_origins_, std::pair(table_->name, name));
    return find_named(table_->columns, original != nullptr ? *original : name);
  }

  [[nodiscard]] std::string title_of(const Column& column) const { return table_->name + "." + column.name; }

  void examine(const RenameTable& change) {
    table_origins_[change.from] = "";
    table_origins_[change.to] = table_->name;
    note_texts_naming("rename " + table_->name + ", which it names", true, table_->name);
  }

  /// The engine drops those that the file has not dropped or detached by now.
  void note_partitions(const std::string& harm) {
    detached_.insert(table_->name);
    if (!table_->options.starts_with("PARTITION BY")) return;
    const TableOptions partitioning{table_->options};
    parts_.push_back({.part = {Impact::lose, table_->name, partitioning}, .stated = partitioning});
    for (const auto& [name, table] : schema_.tables) {
      const Lineage& lineage = table.lineage;
      if (lineage.bound.empty() || !contains(lineage.parents, table_->name) || detached_.contains(name))
        continue;
      note_bystander(Impact::affect, "",
                     Object{.kind = ObjectKind::table,
                            .name = name,
                            .definition = phrase({kPartitionOf, lineage.parents_sql})},
                     harm + ", and this partition with it");
    }
  }

  void examine(const DropTable& /*change*/) {
    const std::string harm = "drop the table " + table_->name;
    const auto goes_along = [this](const Object& object) {
      return object.table == table_->name || object.is_property();
    };
    note_parts(*table_, Impact::lose, harm,
               [](const Definition& part) { return !std::holds_alternative<TableOptions>(part); });
    note_keys_to(harm, [](const auto& /*columns*/) { return true; });
    note_partitions(harm);
    for (const Object& object : schema_.objects) {
      if (!uses_table(object, table_->name)) continue;
      // A constraint trigger of another table would be dropped without a word.
      const bool breaks = object.kind == ObjectKind::trigger && object.table != table_->name;
      note_bystander(goes_along(object) ? Impact::lose : Impact::affect, object.table, object, harm,
                     breaks ? uses_gone(table_->name, "") : "");
    }
    note_texts_naming(harm, false, table_->name);
  }

  void examine(const RenameColumn& change) {
    const Column* column = column_called(change.from);
    column_origins_[{table_->name, change.from}] = "";
    column_origins_[{table_->name, change.to}] = column != nullptr ? column->name : "";
    // A twin takes over the name at once, so whatever uses that goes on working.
    if (column == nullptr || change.from.starts_with(kSparePrefix) || change.to.starts_with(kSparePrefix))
      return;
    note_texts_naming("rename " + title_of(*column) + ", which it names", true, table_->name, column->name);
    // MySQL's checks do not follow a rename, so the file drops them and adds them again.
    if (engine_.renames_reach_views) return;
    for (const Check& check : table_->checks) {
      if (mentions(dialect_, check.expression, column->name))
        parts_.push_back({{Impact::remake, table_->name, check}});
    }
  }

  void examine(const DropColumn& change) {
    const Column* column = column_called(change.column.name);
    if (column == nullptr) return;
    const bool is_converted = contains_part({Impact::retype, table_->name, *column});
    parts_.push_back({.part = {Impact::drop, table_->name, *column},
                      .stated = is_converted ? *column : named_as(change.column, *column)});
    const std::string harm = "drop " + title_of(*column) + ", which it uses";
    note_keys_to(harm, [&](const auto& columns) { return contains(columns, column->name); });
    for (const std::string& table : with_descendants(schema_, table_->name)) {
      const Table& holder = schema_.tables.at(table);
      const bool is_heir = &holder != table_ && holder.lineage.bound.empty();
      if (is_heir && !contains(holder.lineage.inherited, column->name))
        continue;  // It keeps a column of its own.
      note_parts(holder, Impact::lose, harm, [&](const Definition& part) {
        return is_built_on(dialect_, part, column->name) &&
               (&holder == table_ || !is_handed_down(*table_, part));
      });
      for (const Object& object : schema_.objects) {
        if (!contains(object.uses, ObjectId{ObjectKind::column, column->name, table})) continue;
        // The engine would drop these along with any one of their columns.
        const bool breaks = object.kind == ObjectKind::constraint || object.kind == ObjectKind::statistics;
        note_bystander(object.is_property() ? Impact::lose : Impact::affect, object.table, object, harm,
                       breaks ? uses_gone(table, column->name) : "");
      }
      if (!change.column.name.starts_with(kSparePrefix)) note_texts_naming(harm, false, table, column->name);
    }
  }

  void examine(const AddColumn& change) {
    column_origins_[{table_->name, change.column.name}] = "";
    if (!change.backfill.empty()) note_update();
  }

  void examine(const FillColumn& /*change*/) { note_update(); }

  void examine(const AlterColumn& change) {
    const Column* column = column_called(change.before.name);
    if (!change.backfill.empty() || !change.renamed_values.empty()) note_update();
    if (column == nullptr) return;
    for (const Impact impact : impacts_of(change)) {
      // A column that is altered twice is expected as it is before the first time.
      if (contains_part({impact, table_->name, *column})) continue;
      parts_.push_back({.part = {impact, table_->name, *column},
                        .stated = named_as(change.before, *column),
                        .alteration = change});
      if (impact == Impact::set_default) note_defaults_of_descendants(*column);
    }
    if (restates_counter(change) && change.after.sequence.empty()) note_settings_of_serial(*column);
    if (!change.renamed_values.empty()) note_moved_values(change, *column);
    if (engine_.enums == EnumForm::named_type && converts_values(change)) note_bound_to_type(change, *column);
    const bool keeps_keys =
        !engine_.keys_need_same_type || (change.before.type.kind == change.after.type.kind &&
                                         change.before.collation == change.after.collation);
    if (keeps_keys) return;
    const std::string harm = "change the type of " + title_of(*column) + ", which it uses";
    note_keys_to(harm, [&](const auto& columns) { return contains(columns, column->name); });
    note_parts(*table_, Impact::affect, harm, [&](const Definition& part) {
      return std::holds_alternative<ForeignKey>(part) && is_built_on(dialect_, part, column->name);
    });
  }

  void note_defaults_of_descendants(const Column& column) {
    for (const auto& [table, own] : own_defaults(schema_, table_->name, column))
      note_bystander(Impact::set_default, table, own, "replace its default with that of " + title_of(column));
  }

  void note_settings_of_serial(const Column& column) {
    for (const Object& object : schema_.objects) {
      if (object.is_property() && object.aspect() == "sequence of" &&
          object.subject() == ObjectId{ObjectKind::column, column.name, table_->name})
        note_bystander(Impact::lose, object.table, object, "give " + title_of(column) + " another counter");
    }
  }

  static Column named_as(Column column, const Column& original) {
    column.name = original.name;
    return column;
  }

  /// PostgreSQL alters one property of a column at a time. The others write all of it again.
  [[nodiscard]] std::vector<Impact> impacts_of(const AlterColumn& change) const {
    if (engine_.restates_columns || !engine_.alters_constraints) return {Impact::remake};
    const Column& before = change.before;
    const bool edits = edits_enum_in_place(change) && columns_using(schema_, before.type.name) <= 1;
    std::vector<Impact> impacts;
    if (converts_values(change)) impacts.push_back(edits ? Impact::edit_values : Impact::retype);
    const bool widens_text =
        before.type.kind == TypeKind::string && holds_every_value(before.type, change.after.type);
    const bool sets_default_again =
        converts_values(change) && !edits && !widens_text && !before.default_sql.empty();
    if (sets_default_again || before.default_sql != change.after.default_sql ||
        before.auto_increment != change.after.auto_increment)
      impacts.push_back(Impact::set_default);
    if (restates_counter(change)) impacts.push_back(Impact::remake);
    return impacts;
  }

  /// The file's UPDATE keeps the value of each column that it knows to have ON UPDATE.
  void note_update() {
    note_parts(*table_, Impact::affect, "overwrite its values by updating the rows",
               [](const Definition& part) {
                 const auto* column = std::get_if<Column>(&part);
                 return column != nullptr && column->extra.find("ON UPDATE") != std::string::npos;
               });
  }

  void note_moved_values(const AlterColumn& change, const Column& column) {
    const std::string harm = "rename a value of " + title_of(column) + " that it relies on";
    // PostgreSQL renames a value in place wherever it has parsed it, and in every column of the type.
    const bool in_place = edits_enum_in_place(change);
    const auto note_if_stale = [&](const std::string& table, Definition part, const std::string& sql) {
      if (std::string stale = stale_value_in(dialect_, sql, change); !stale.empty())
        note_bystander(Impact::affect, table, std::move(part), harm, std::move(stale));
    };
    for (const Object& object : schema_.objects) {
      const bool reads_it = contains(object.uses, ObjectId{ObjectKind::column, column.name, table_->name}) ||
                            may_use(dialect_, object, table_->name, column.name);
      if (reads_it && !object.is_property())
        note_if_stale(object.table, object, in_place ? object.body : object.body + "\n" + object.definition);
    }
    if (in_place) {
      note_others_of_type(column, harm);
      return;
    }
    note_keys_to(harm, [&](const auto& columns) { return contains(columns, column.name); });
    for (const Definition& part : parts_of(*table_)) {
      if (is_built_on(dialect_, part, column.name)) note_if_stale(table_->name, part, expressions_of(part));
    }
  }

  void note_others_of_type(const Column& column, const std::string& harm) {
    for (const auto& [name, table] : schema_.tables) {
      if (!table.lineage.parents.empty()) continue;
      for (const Column& other : table.columns) {
        if (&other != &column && other.type == column.type) note_bystander(Impact::affect, name, other, harm);
      }
    }
  }

  /// What PostgreSQL cannot carry over to another type by itself.
  void note_bound_to_type(const AlterColumn& change, const Column& column) {
    const bool keeps_type = change.before.type.name == change.after.type.name ||
                            columns_using(schema_, change.before.type.name) <= 1;
    if (edits_enum_in_place(change) && keeps_type) return;
    const std::string harm = "change the type of " + title_of(column) + ", which it uses";
    for (const Object& property : reset_by_retyping(schema_, table_->name, named_as(change.before, column)))
      note_bystander(Impact::remake, property.table, property,
                     "reset it by changing the type of " + title_of(column));
    // A generated column over it is dropped and added again, with all that is built on that.
    std::vector<std::string> generated;
    for (const Column& each : table_->columns) {
      if (mentions(dialect_, each.generated, column.name)) generated.push_back(each.name);
    }
    const std::vector<std::string> family = with_descendants(schema_, table_->name);
    const auto is_in_the_way = [&](const Object& object) {
      return std::ranges::any_of(object.uses, [&](const ObjectId& used) {
        return used.kind == ObjectKind::column && contains(family, used.table) &&
               (contains(generated, used.name) || (used.name == column.name && object.blocks_retyping()));
      });
    };
    for (const Object& object : with_dependants(schema_.objects, is_in_the_way))
      note_bystander(Impact::affect, object.table, object, harm);
    for (Definition& part : parts_of(*table_)) {
      const bool is_bound = (std::holds_alternative<Column>(part) || !enum_type_of(change.before).empty()) &&
                            mentions(dialect_, expressions_of(part), column.name);
      const auto is_under_it = [&](const std::string& name) { return is_built_on(dialect_, part, name); };
      if (!is_bound && std::ranges::none_of(generated, is_under_it)) continue;
      note_users_of(std::string(name_of(part)));
      note_bystander(Impact::remake, table_->name, std::move(part), harm);
    }
  }

  /// Notes what needs an index or constraint that is dropped: its comment, or a view that relies on a key.
  void note_users_of(const std::string& member) {
    const auto is_it = [&](const ObjectId& used) {
      return (used.kind == ObjectKind::index || used.kind == ObjectKind::constraint) && used.name == member &&
             (used.table.empty() || used.table == table_->name);
    };
    for (const Object& object : schema_.objects) {
      if (std::ranges::any_of(object.uses, is_it))
        note_bystander(object.is_property() ? Impact::lose : Impact::affect, object.table, object,
                       "drop " + member + ", which it needs");
    }
  }

  /// SQLite's constraints may have no name, and are then known by what they say.
  template <class Member>
  const Member* note_dropped(const std::vector<Member>& members, const Member& stated) {
    const Member* member = find_where(members, [&](const Member& each) {
      return stated.name.empty() ? each == stated : each.name == stated.name;
    });
    if (member == nullptr) return nullptr;
    parts_.push_back({.part = {Impact::drop, table_->name, *member}, .stated = stated});
    note_users_of(member->name);
    return member;
  }

  /// A foreign key needs a unique key of its target's columns.
  void note_keys_needing(const std::vector<std::string>& unique) {
    const auto serves = [&](const Index& index) { return index.unique && columns_of(index) == unique; };
    const bool is_primary = table_->primary_key.columns == unique;
    if (std::ranges::count_if(table_->indexes, serves) + (is_primary ? 1 : 0) > 1) return;
    note_keys_to("drop the unique key that it refers to",
                 [&](const auto& columns) { return columns == unique; });
  }

  void examine(const DropIndex& change) {
    const Index* index = note_dropped(table_->indexes, change.index);
    if (index == nullptr || !index->unique) return;
    // A partition's copy goes with it.
    const Table* holder = table_;
    for (const std::string& name : with_descendants(schema_, table_->name)) {
      table_ = &schema_.tables.at(name);
      if (table_ == holder || !table_->lineage.bound.empty()) note_keys_needing(columns_of(*index));
    }
  }

  void examine(const DropPrimaryKey& change) {
    const PrimaryKey& key = table_->primary_key;
    if (key.columns.empty()) return;
    parts_.push_back({.part = {Impact::drop, table_->name, key}, .stated = change.key});
    note_users_of(key.name);
    note_keys_needing(key.columns);
  }

  void examine(const DropForeignKey& change) { note_dropped(table_->foreign_keys, change.key); }
  void examine(const DropCheck& change) { note_dropped(table_->checks, change.check); }

  /// SQLite renames an index by making it again.
  void examine(const RenameMember& change) {
    const Index* index = find_named(table_->indexes, change.from);
    if (!engine_.alters_constraints && change.kind == RenameMember::Kind::index && index != nullptr)
      parts_.push_back({{Impact::remake, table_->name, *index}});
  }

  /// A trigger that is made again goes last. If that is all that happens to it, it is meant to.
  void note_overtaking_triggers(const Object& trigger) {
    const std::string event = firing_event(dialect_, trigger);
    const Object* own =
        find_where(schema_.objects, [&](const Object& each) { return each.id() == trigger.id(); });
    if (own == nullptr || !same_statement(dialect_, own->definition, trigger.definition))
      edited_events_.insert(event);
    if (!edited_events_.contains(event)) return;
    for (const Object* later : triggers_after(dialect_, schema_, trigger))
      note_bystander(Impact::affect, later->table, *later, "make " + trigger.name + std::string(kOvertakes));
  }

  /// Partitions are often added to a live table alone.
  void examine(const AlterTable& change) {
    if (change.after.lineage.parents.empty()) detached_.insert(table_->name);
    if (partitioning_in(dialect_, change.before.options) != partitioning_in(dialect_, change.after.options))
      parts_.push_back({.part = {Impact::remake, table_->name, TableOptions{table_->options}},
                        .stated = TableOptions{change.before.options}});
  }

  void examine(const ChangeObject& change) {
    if (engine_.fires_triggers_in_order && change.after && change.after->kind == ObjectKind::trigger)
      note_overtaking_triggers(*change.after);
    if (!change.before || change.before->is_local()) return;
    const ObjectId id = change.before->id();
    const auto is_it = [&](const Object& object) { return object.name == id.name && object.id() == id; };
    const Object* own = find_where(schema_.objects, is_it);
    if (own == nullptr) return;
    parts_.push_back(
        {.part = {change.after ? Impact::remake : Impact::drop, own->table, *own}, .stated = change.before});
    if (change.after || own->is_property()) return;
    for (const Object& object : with_dependants(schema_.objects, is_it)) {
      if (!is_it(object))
        note_bystander(Impact::affect, object.table, object, "drop " + own->name + ", which it uses");
    }
  }

  // The engine refuses an addition whose name is taken.
  static void examine(const CreateTable& /*change*/) {}
  static void examine(const AddPrimaryKey& /*change*/) {}
  static void examine(const AddIndex& /*change*/) {}
  static void examine(const AddForeignKey& /*change*/) {}
  static void examine(const AddCheck& /*change*/) {}
  static void examine(const CarryRows& /*change*/) {}

  Dialect dialect_;
  const Capabilities& engine_;
  const Schema& schema_;
  const Table* table_ = nullptr;  ///< The table of the change that is being examined.
  // By its name at this point of the file: the name that it had before the file, or "" if it is new.
  std::map<std::string, std::string> table_origins_;
  std::map<std::pair<std::string, std::string>, std::string> column_origins_;
  std::set<std::string> detached_;  ///< The tables that are no partitions at this point of the file.
  std::set<std::string> edited_events_;
  std::vector<AffectedPart> parts_;
  std::vector<AffectedPart> bystanders_;
};

}  // namespace

bool is_partition(const Definition& part) {
  const auto* object = std::get_if<Object>(&part);
  return object != nullptr && object->definition.starts_with(kPartitionOf);
}

std::vector<AffectedPart> parts_affected(Dialect dialect, const Changes& changes, const Schema& schema,
                                         const std::vector<Rebuild>& rebuilds,
                                         const std::vector<Object>& remade) {
  ImpactFinder finder(dialect, schema);
  for (const Change& change : changes) finder.follow(change);
  return finder.finish(rebuilds, remade);
}

}  // namespace varve
