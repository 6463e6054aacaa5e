// diff/transition.hpp declares `preparations`.

#include <algorithm>

#include "base/values.hpp"
#include "diff/postponement.hpp"
#include "diff/transition.hpp"
#include "engine/common/ddl.hpp"
#include "engine/rules/rules.hpp"
#include "schema/dependencies.hpp"

namespace varve {
namespace {

/// An enum's new value is of no use until it is committed.
Changes new_enum_values(Dialect dialect, const Schema& real, const SchemaIndex& wanted) {
  Changes changes;
  for (const Object& type : real.objects) {
    const Object* after = type.kind == ObjectKind::type ? wanted.object(type.id()) : nullptr;
    if (after != nullptr && after->definition != type.definition &&
        type.definition.find(" AS ENUM (") != std::string::npos &&
        rules_of(dialect).changes_in_place(type, *after))
      changes.emplace_back(ChangeObject{type, *after});
  }
  return changes;
}

/// A serial column's sequence that is declared by itself from now on must outlive the column.
Changes released_sequences(Dialect dialect, const Table& table, const SchemaIndex& wanted) {
  const Ddl ddl{dialect, table.schema};
  Changes changes;
  for (const Column& column : table.columns) {
    if (column.sequence.empty() || wanted.object(sequence_of(table, column)) == nullptr) continue;
    Column plain = column;
    plain.auto_increment = false;
    plain.default_sql = "nextval(" + ddl.text(ddl.in_schema(std::exchange(plain.sequence, {}))) + ")";
    changes.emplace_back(AlterColumn{table.name, column, std::move(plain)});
  }
  return changes;
}

bool changes_keys_or_columns(const Table& table, const Table& wanted) {
  return table.columns.size() != wanted.columns.size() || table.primary_key != wanted.primary_key ||
         table.indexes != wanted.indexes || table.foreign_keys != wanted.foreign_keys ||
         std::ranges::any_of(table.columns, [&](const Column& column) {
           const Column* after = find_named(wanted.columns, column.name);
           return after == nullptr || after->type != column.type;
         });
}

/// A column that an heir is to keep would go with its parent's.
bool must_leave_parents(const Table& table, const Schema& target) {
  const Table* wanted = find_in(target.tables, table.name);
  if (wanted == nullptr || table.lineage.parents.empty()) return false;
  return wanted->lineage.parents != table.lineage.parents ||
         std::ranges::any_of(table.lineage.inherited, [&](const std::string& name) {
           return find_named(wanted->columns, name) != nullptr &&
                  std::ranges::none_of(wanted->lineage.parents, [&](const std::string& parent) {
                    return find_named(target.tables.at(parent).columns, name) != nullptr;
                  });
         });
}

}  // namespace

std::vector<Changes> preparations(Dialect dialect, const Schema& real, const Schema& target) {
  const SchemaIndex wanted(target);
  std::vector<Changes> files{new_enum_values(dialect, real, wanted)};
  for (const auto& [name, table] : real.tables) {
    Changes changes = released_sequences(dialect, table, wanted);
    AlterTable alter{name, {table.options, table.lineage}, {table.options, table.lineage}};
    if (must_leave_parents(table, target)) alter.after.lineage = {};
    const Table* after = find_in(target.tables, name);
    if (after != nullptr && after->options != table.options && changes_keys_or_columns(table, *after))
      alter.after.options = rules_of(dialect).options_meanwhile(table.options, after->options);
    if (alter.before != alter.after) changes.emplace_back(std::move(alter));
    files.push_back(std::move(changes));
  }
  std::erase(files, Changes());
  return files;
}

}  // namespace varve
