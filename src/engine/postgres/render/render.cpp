#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/values.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/postgres/render/columns.hpp"
#include "engine/postgres/render/dependants.hpp"
#include "engine/postgres/render/every_row.hpp"
#include "engine/postgres/render/objects.hpp"
#include "engine/postgres/render/postgres.hpp"
#include "engine/postgres/render/tables.hpp"
#include "schema/dependencies.hpp"
#include "schema/physical_names.hpp"

namespace varve::postgres {
namespace {

class Renderer {
 public:
  Renderer(Schema schema, RenderOptions options, const Changes& changes)
      : schema_(std::move(schema)), options_(options) {
    // Such a file runs outside a transaction.
    concurrently_ = options.online && std::ranges::all_of(changes, [](const Change& change) {
                      return std::holds_alternative<AddIndex>(change);
                    });
    bool defines_routines = false;
    for (const Change& change : changes) {
      if (const auto* add = std::get_if<AddCheck>(&change)) new_checks_.insert(add->check.name);
      const auto* object = std::get_if<ChangeObject>(&change);
      if (object == nullptr) continue;
      if (object->before && !object->after) dropped_.insert(object->before->id());
      if (object->after && dropped_.contains(object->after->id())) remade_.insert(object->after->id());
      defines_routines = defines_routines || (object->after && object->after->is_routine());
    }
    if (defines_routines)
      script_.add("SET check_function_bodies = off", {}, "A function may name a table that is made later.");
  }

  void render(const Change& change) {
    const bool drops = is_one_of<DropTable, DropColumn>(change);
    const Table before = drops ? table_in(schema_, table_of(change)) : Table();
    std::visit([this](const auto& each) { write(each); }, change);
    follow(Dialect::postgres, change, schema_);
    drop_unused_types(script_, before, schema_);
  }

  Script take() { return std::move(script_); }

 private:
  void alter(const std::string& table, const std::string& action, std::vector<Hazard> hazards = {}) {
    script_.add(ddl_for(schema_, table).alter_table(table, action), std::move(hazards));
  }

  /// A partitioned table takes no concurrent index, and before PostgreSQL 18 no NOT VALID foreign key.
  [[nodiscard]] bool is_partitioned(const std::string& name) const {
    const Table* table = find_in(schema_.tables, name);
    return table != nullptr && table->options.starts_with("PARTITION BY");
  }

  /// Such a constraint cannot go before the index, nor the index without it.
  [[nodiscard]] bool backs_a_partitions_constraint(const DropIndex& change) const {
    return std::ranges::any_of(schema_.tables, [&](const auto& entry) {
      const Lineage& lineage = entry.second.lineage;
      return contains(lineage.parents, change.table) &&
             std::ranges::any_of(all_indexes_of(entry.second), [&](const Index& index) {
               const std::string* parent = find_in(lineage.attached, index.name);
               return index.constraint && parent != nullptr && *parent == change.index.name;
             });
    });
  }

  void drop_constraint(const std::string& table, const std::string& name) {
    alter(table, "DROP CONSTRAINT " + kDdl.name(name));
  }

  static std::vector<Hazard> with_scan(const Change& change) {
    std::vector<Hazard> hazards = hazards_of(change);
    hazards.push_back(blocks_writes(table_of(change)));
    return hazards;
  }

  /// Online, the scan is left to VALIDATE, which lets writers through.
  void add_validated(const Change& change, const std::string& name, const std::string& constraint) {
    const std::string& table = table_of(change);
    if (constraint.ends_with("NOT VALID") || constraint.ends_with("NOT ENFORCED")) {
      alter(table, "ADD " + constraint);
    } else if (!options_.online || (std::holds_alternative<AddForeignKey>(change) && is_partitioned(table))) {
      alter(table, "ADD " + constraint, with_scan(change));
    } else {
      alter(table, "ADD " + constraint + " NOT VALID", hazards_of(change));
      script_.validations.push_back(
          {ddl_for(schema_, table).alter_table(table, "VALIDATE CONSTRAINT " + kDdl.name(name))});
    }
    restore_properties(script_, schema_, table, name);
  }

  void write(const CreateTable& change) {
    for (const Column& column : change.definition.columns) {
      provide_type(script_, schema_, column);
      if (!enum_type_of(column).empty()) schema_.enums[column.type.name] = column.type.values;
    }
    create_table(script_, change.definition);
    created_.insert(change.definition.name);
  }

  void write(const AddIndex& c) {
    const bool concurrently = concurrently_ && !is_partitioned(c.table);
    // `buddy migrate` sends a file as one query, in which no index can be built concurrently.
    if (c.index.constraint && concurrently && c.index.extra.empty() && !options_.beside_buddy) {
      script_.add(ddl_for(schema_, c.table).create_index(c.table, c.index, concurrently), hazards_of(c));
      alter(c.table, fmt::format("ADD CONSTRAINT {0} UNIQUE USING INDEX {0}", kDdl.name(c.index.name)));
    } else if (c.index.constraint) {
      alter(c.table, "ADD " + kDdl.constraint(c.index), with_scan(c));
    } else {
      script_.add(ddl_for(schema_, c.table).create_index(c.table, c.index, concurrently),
                  concurrently ? hazards_of(c) : with_scan(c));
    }
    restore_properties(script_, schema_, c.table, c.index.name);
  }

  void write(const ChangeObject& c) {
    if (c.before && c.after) {
      change_in_place(script_, schema_, *c.before, *c.after);
    } else if (c.before) {
      drop(*c.before);
    } else if (c.after) {
      create(*c.after);
    }
  }

  void drop(const Object& object) {
    if (object.is_property()) {
      // Privileges that stay are carried over to an object that is made again.
      const ObjectId& subject = object.subject();
      const bool goes_along = dropped_.contains(subject) &&
                              !(object.is_local() && remade_.contains(subject)) &&
                              object.aspect() != "OWNED BY of";
      if (!goes_along) unset_property(script_, schema_, object);
      return;
    }
    if (remade_.contains(object.id()) && (object.is_view() || object.is_routine()))
      privileges_[object.id()] = remember_privileges(script_, object);
    drop_object(script_, object);
  }

  void create(const Object& object) {
    if (object.is_property() && !created_.contains(object.table)) {
      set_property(script_, object);
      return;
    }
    script_.add(ChangeObject{.after = object});
    if (object.kind == ObjectKind::constraint && !created_.contains(object.table))
      script_.statements.back().hazards.push_back(blocks_writes(object.table));
    give_privileges_back(object.id());
  }

  void give_privileges_back(const ObjectId& id) {
    if (auto statement = privileges_.extract(id)) script_.add(std::move(statement.mapped()));
  }

  void write(const CarryRows& c) {
    const Table& table = table_in(schema_, c.table);
    if (c.way == CarryRows::Way::out) {
      privileges_[{ObjectKind::table, c.table}] = hold_rows(script_, table, c);
      for (std::string& name : with_descendants(schema_, c.table)) held_.insert(std::move(name));
    } else {
      put_rows_back(script_, table, c);
      give_privileges_back({ObjectKind::table, c.table});
    }
  }

  /// Once the check keeps new NULLs out, those are filled that have come since the last time.
  void write(const FillColumn& c) {
    const bool follows_check =
        new_checks_.contains(not_null_check(Dialect::postgres, c.table, c.column.name).name);
    (follows_check ? script_.validations : script_.statements).push_back(fill(schema_, c));
  }

  void write(const AlterTable& c) { alter_table(script_, table_in(schema_, c.table), c); }

  void write(const DropIndex& c) {
    if (c.index.constraint) {
      drop_constraint(c.table, c.index.name);
    } else {
      script_.add("DROP INDEX " + ddl_for(schema_, c.table).in_schema(c.index.name) +
                  (backs_a_partitions_constraint(c) ? " CASCADE" : ""));
    }
  }

  void write(const RenameMember& c) {
    const Ddl ddl = ddl_for(schema_, c.table);
    script_.add(c.kind == RenameMember::Kind::index
                    ? phrase({"ALTER INDEX", ddl.in_schema(c.from), "RENAME TO", ddl.name(c.to)})
                    : ddl.alter_table(c.table,
                                      phrase({"RENAME CONSTRAINT", ddl.name(c.from), "TO", ddl.name(c.to)})));
  }

  void write(const DropTable& c) {
    const std::string& name = c.definition.name;
    script_.add("DROP TABLE " + ddl_for(schema_, name).table_name(name),
                held_.contains(name) ? std::vector<Hazard>() : hazards_of(c));
  }

  void write(const RenameTable& c) { rename_table(script_, ddl_for(schema_, c.from), c); }
  void write(const AddColumn& c) { add_column(script_, schema_, c); }
  void write(const AlterColumn& c) { alter_column(script_, schema_, c); }
  void write(const DropColumn& c) {
    alter(c.table, "DROP COLUMN " + kDdl.name(c.column.name), hazards_of(c));
  }
  void write(const RenameColumn& c) { alter(c.table, kDdl.rename_column(c)); }
  void write(const AddPrimaryKey& c) { alter(c.table, "ADD " + kDdl.constraint(c.key), with_scan(c)); }
  void write(const DropPrimaryKey& c) { drop_constraint(c.table, c.key.name); }
  void write(const AddForeignKey& c) { add_validated(c, c.key.name, kDdl.constraint(c.key)); }
  void write(const DropForeignKey& c) { drop_constraint(c.table, c.key.name); }
  void write(const AddCheck& c) { add_validated(c, c.check.name, kDdl.constraint(c.check)); }
  void write(const DropCheck& c) { drop_constraint(c.table, c.check.name); }

  Schema schema_;
  RenderOptions options_;
  bool concurrently_ = false;
  std::set<std::string> created_;  ///< The tables so far.
  std::set<std::string> held_;     ///< The tables whose rows have been copied aside.
  std::set<ObjectId> dropped_;     ///< Anywhere in the file.
  std::set<ObjectId> remade_;
  std::set<std::string> new_checks_;
  std::map<ObjectId, std::string> privileges_;  ///< The statement that gives back those that are remembered.
  Script script_;
};

}  // namespace

Script PostgresRules::render(const Changes& changes, Schema schema, RenderOptions options) const {
  Renderer renderer(std::move(schema), options, changes);
  for (const Change& change : with_backfills_before_dropped_keys(changes)) renderer.render(change);
  return renderer.take();
}

}  // namespace varve::postgres
