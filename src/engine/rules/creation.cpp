// The SQL that builds a whole schema. engine/rules/rules.hpp declares it.

#include <algorithm>
#include <set>
#include <utility>

#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/postgres/render/postgres.hpp"
#include "engine/rules/rules.hpp"
#include "schema/dependencies.hpp"

namespace varve {
namespace {

/// Finds the changes that build a schema's tables and objects from nothing, each after what it needs.
class Creation {
 public:
  Creation(Dialect dialect, const Schema& schema)
      : schema_(schema), checks_references_(capabilities_of(dialect).checks_references) {}

  Changes run() {
    for (Object& object : in_dependency_order(tables_and_objects())) {
      if (object.kind >= ObjectKind::publication) append(changes_, std::exchange(late_, {}));
      if (const Table* table =
              object.kind == ObjectKind::table ? find_in(schema_.tables, object.name) : nullptr) {
        create(*table);
      } else {
        changes_.emplace_back(ChangeObject{.after = std::move(object)});
      }
    }
    append(changes_, std::move(late_));
    return std::move(changes_);
  }

 private:
  /// A default or check can call a function that needs the very table. Such a table is first made without
  /// them.
  std::vector<Object> tables_and_objects() {
    std::set<ObjectId> after_tables;
    for (const Object& object : with_dependants(schema_.objects, needs_a_table)) {
      if (object.is_routine()) after_tables.insert(object.id());
    }
    std::vector<Object> all = schema_.objects;
    for (const auto& [name, table] : schema_.tables) {
      Object& node = all.emplace_back(Object{.kind = ObjectKind::table, .name = name});
      if (const auto* uses = find_in(schema_.table_uses, name)) node.uses = *uses;
      if (std::ranges::all_of(table.columns, &std::string::empty, &Column::generated) &&
          std::erase_if(node.uses, [&](const ObjectId& used) { return after_tables.contains(used); }) > 0)
        in_two_steps_.insert(name);
    }
    return all;
  }

  void create(Table table) {
    if (in_two_steps_.contains(table.name)) put_off_expressions(table);
    // A new table takes every constraint for valid.
    std::erase_if(table.checks, [&](const Check& check) {
      return check.extra.ends_with("NOT VALID") && put_off(AddCheck{table.name, check});
    });
    std::erase_if(table.foreign_keys, [&](const ForeignKey& key) {
      const bool can_stand = key.target == table.name || whole_.contains(key.target);
      return checks_references_ && (!can_stand || key.extra.ends_with("NOT VALID")) &&
             put_off(AddForeignKey{table.name, key});
    });
    // A foreign key to the table must wait until all of the table's unique indexes exist.
    const auto is_its_constraint = [&](const Object& object) {
      return object.kind == ObjectKind::constraint && object.table == table.name;
    };
    if (!in_two_steps_.contains(table.name) && std::ranges::none_of(schema_.objects, is_its_constraint))
      whole_.insert(table.name);
    changes_.emplace_back(CreateTable{std::move(table)});
  }

  void put_off_expressions(Table& table) {
    for (Column& column : table.columns) {
      const Column whole = column;
      column.default_sql.clear();
      if (column != whole) put_off(AlterColumn{table.name, column, whole});
    }
    for (Check& check : std::exchange(table.checks, {})) put_off(AddCheck{table.name, std::move(check)});
    for (Index& index : std::exchange(table.indexes, {})) {
      late_.insert(late_.begin(), AddIndex{table.name, std::move(index)});  // Before any key that needs it.
    }
  }

  bool put_off(Change change) {
    late_.push_back(std::move(change));
    return true;
  }

  const Schema& schema_;
  bool checks_references_;
  std::set<std::string> in_two_steps_;
  std::set<std::string> whole_;  ///< The tables so far that a key can point to.
  Changes changes_;
  Changes late_;
};

}  // namespace

std::vector<Statement> render_schema(Dialect dialect, const Schema& schema) {
  std::vector<Statement> statements;
  statements.reserve(schema.enums.size());
  for (const auto& [name, values] : schema.enums) statements.push_back({postgres::create_enum(name, values)});
  append(statements,
         render(dialect, Creation(dialect, schema).run(), Schema{.enums = schema.enums}).statements);
  return statements;
}

ObjectStatements render_objects(Dialect dialect, const Schema& schema, const Schema& existing) {
  std::set<ObjectId> made;
  for (const Object& object : existing.objects) made.insert(object.id());
  std::set<ObjectId> after_tables;
  for (const Object& object : with_dependants(schema.objects, needs_a_table))
    after_tables.insert(object.id());

  Schema first{.enums = schema.enums};
  std::erase_if(first.enums, [&](const auto& type) {
    return existing.enums.contains(type.first) || columns_using(schema, type.first) > 0;
  });
  Schema last;
  for (const Object& object : schema.objects) {
    const bool is_early = object.kind < ObjectKind::table && !after_tables.contains(object.id());
    if (!made.contains(object.id())) (is_early ? first : last).objects.push_back(object);
  }
  return {render_schema(dialect, first), render_schema(dialect, last)};
}

}  // namespace varve
