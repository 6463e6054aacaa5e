#include "diff/twins.hpp"

#include <algorithm>
#include <ranges>

#include "base/values.hpp"
#include "diff/commits.hpp"
#include "diff/likeness.hpp"
#include "engine/common/ddl.hpp"
#include "engine/common/working_schema.hpp"
#include "engine/rules/built_on.hpp"
#include "engine/rules/rules.hpp"
#include "schema/dependencies.hpp"
#include "schema/physical_names.hpp"
#include "sql/expression.hpp"

namespace varve {
namespace {

std::string spare_name(const std::string& name) { return capped_name(std::string(kSparePrefix) + name); }

/// PostgreSQL spells a default with its enum type.
Column with_enum_called(Dialect dialect, Column column, const std::string& name) {
  column.default_sql = with_type_renamed(dialect, column.default_sql, column.type.name, name);
  column.type.name = name;
  return column;
}

/// Whether an expression on the one is sure to be valid on the other.
bool takes_same_expressions(const Twin& twin) {
  const ColumnType& from = twin.original.type;
  const ColumnType& to = twin.column.type;
  return from.kind == to.kind || (is_numeric(from) && is_numeric(to)) ||
         (is_textual(from) && is_textual(to) && enum_type_of(twin.original).empty() &&
          enum_type_of(twin.column).empty());
}

class MemberCopier {
 public:
  MemberCopier(Dialect dialect, const Table& table, const Table& wanted, std::span<const Twin> twins)
      : like_{dialect, Strictness::meaning},
        table_(table),
        renamed_(as_if_renamed(dialect, table, twins)),
        wanted_(wanted),
        twins_(twins) {}

  MemberCopies copy() && {
    copy_each<AddForeignKey, DropForeignKey>(&Table::foreign_keys, RenameMember::Kind::foreign_key);
    copy_each<AddIndex, DropIndex>(&Table::indexes, RenameMember::Kind::index);
    // A key would otherwise make an index of its own.
    std::ranges::stable_sort(copies_.additions, {}, &Change::index);
    return std::move(copies_);
  }

 private:
  template <class Add, class Drop, class Member>
  void copy_each(std::vector<Member> Table::* list, RenameMember::Kind kind) {
    for (std::size_t i = 0; i < (table_.*list).size(); ++i) {
      const Member& member = (table_.*list)[i];
      const Twin* twin = find_where(
          twins_, [&](const Twin& each) { return is_built_on(like_.dialect, member, each.original.name); });
      if (twin == nullptr) continue;
      Member copy = (renamed_.*list)[i];
      // Where a column keeps its name, so does all that is built on it.
      const Member* last = twin->is_spare() ? &member : find_where(wanted_.*list, [&](const Member& each) {
        return like_.same_shape(each, copy);
      });
      if (last == nullptr) continue;
      copies_.removals.emplace_back(Drop{table_.name, member});
      if (!can_be_copied(member, *twin)) continue;
      const bool is_taken = find_named(table_.*list, last->name) != nullptr;
      copy.name = is_taken ? spare_name(last->name) : last->name;
      const Change addition = Add{table_.name, copy};
      if (contains(copies_.additions, addition)) continue;
      copies_.additions.push_back(addition);
      if (!is_taken) continue;
      if (kind == RenameMember::Kind::index || capabilities_of(like_.dialect).renames_constraints) {
        copies_.renames.emplace_back(RenameMember{table_.name, kind, copy.name, last->name});
      } else {
        Member spare = *last;
        spare.name = copy.name;
        append(copies_.renames, {Drop{table_.name, spare}, Add{table_.name, *last}});
      }
    }
  }

  /// What is left out is built once the twin has taken over.
  [[nodiscard]] bool can_be_copied(const Index& index, const Twin& twin) const {
    const bool is_plain = index.where.empty() && columns_of(index).size() == index.parts.size();
    if (!twin.is_spare()) return true;
    const Index* last = find_named(wanted_.indexes, index.name);
    return is_plain ? last == nullptr || last->parts == index.parts || takes_same_expressions(twin)
                    : takes_same_expressions(twin);
  }
  static bool can_be_copied(const ForeignKey& /*key*/, const Twin& twin) {
    return !twin.is_spare() || takes_same_expressions(twin);
  }

  Likeness like_;
  const Table& table_;
  Table renamed_;
  const Table& wanted_;
  std::span<const Twin> twins_;
  MemberCopies copies_;
};

/// One statement swaps the names, so the triggers work until they go.
Changes swap_names(const Table& table, const Twin& twin) {
  const std::string& name = twin.original.name;
  const std::string aside = spare_name("old_" + name);
  return {RenameColumn{table.name, name, aside}, RenameColumn{table.name, twin.column.name, name},
          RenameColumn{table.name, aside, twin.column.name}};
}

}  // namespace

Column loosest(Dialect dialect, const Table& table, const Column& old, const Column& wanted) {
  const bool are_enums = !enum_type_of(old).empty() && !enum_type_of(wanted).empty();
  const Column after = are_enums ? with_enum_called(dialect, wanted, old.type.name) : wanted;
  Column column = old;
  column.nullable = (old.nullable || after.nullable) && !contains(table.primary_key.columns, old.name);
  if (rules_of(dialect).rolling()->retypes_in_place(table, {table.name, old, after}))
    column.type = after.type;
  if (column.type == after.type && !after.default_sql.empty() && !has_counter(old))
    column.default_sql = after.default_sql;
  return column;
}

Twin spare_twin(Dialect dialect, const AlterColumn& change) {
  const std::string type = enum_type_of(change.after);
  const bool is_taken = !type.empty() && type == change.before.type.name;
  Twin twin{change.table, change.before,
            is_taken ? with_enum_called(dialect, change.after, spare_name(type)) : change.after};
  twin.column.name = spare_name(change.after.name);
  return twin;
}

Column as_added(Dialect dialect, const Twin& twin) {
  Column column = twin.column;
  column.nullable = true;
  const bool may_be_null = !twin.is_spare() && twin.original.nullable;
  column.default_sql = may_be_null && !twin.original.default_sql.empty()
                           ? rules_of(dialect).rolling()->converted_default(twin.forth())
                           : "";
  return column;
}

Table as_if_renamed(Dialect dialect, Table table, std::span<const Twin> twins) {
  const std::string name = table.name;
  Schema schema{.tables = {{name, std::move(table)}}};
  Table& renamed = schema.tables.at(name);
  for (const Twin& twin : twins) {
    if (twin.table != name) continue;
    follow(dialect, RenameColumn{name, twin.original.name, twin.column.name}, schema);
    if (enum_type_of(twin.original).empty() || enum_type_of(twin.column).empty()) continue;
    const auto retype = [&](std::string& sql) {
      sql = with_type_renamed(dialect, sql, twin.original.type.name, twin.column.type.name);
    };
    for (Index& index : renamed.indexes) retype(index.where);
    for (Check& check : renamed.checks) retype(check.expression);
  }
  return std::move(renamed);
}

MemberCopies copy_members(Dialect dialect, const Table& table, const Table& wanted,
                          std::span<const Twin> twins) {
  return MemberCopier(dialect, table, wanted, twins).copy();
}

Changes take_place(Dialect dialect, const Schema& schema, const Twin& twin, const Changes& members,
                   const std::vector<Object>& triggers) {
  const Table& table = table_in(schema, twin.table);
  Column original = *find_named(table.columns, twin.original.name);
  Column successor = *find_named(table.columns, twin.column.name);
  Changes old_checks;
  Changes new_checks;
  for (const Check& check : table.checks) {
    if (!is_built_on(dialect, check, original.name)) continue;
    old_checks.emplace_back(DropCheck{table.name, check});
    if (takes_same_expressions(twin) && enum_type_of(original).empty())
      new_checks.emplace_back(AddCheck{table.name, check});
  }
  if (capabilities_of(dialect).transactional_ddl) {
    const std::vector<Object> dependants = dependants_of(schema, table.name, original.name);
    return joined({removal_of(dependants),
                   removal_of(triggers),
                   std::move(old_checks),
                   members,
                   {DropColumn{table.name, original, successor},
                    RenameColumn{table.name, successor.name, original.name}},
                   std::move(new_checks),
                   creation_of(dependants)});
  }
  Changes indexes = members;
  Changes keys = extract(indexes, is_one_of<DropForeignKey>);
  const Table swapped = as_if_renamed(dialect, table, {&twin, 1});
  for (Change& drop : indexes) {
    Index& index = std::get<DropIndex>(drop).index;
    index = *find_named(swapped.indexes, index.name);
  }
  std::swap(original.name, successor.name);
  Column required = successor;
  required.nullable = twin.column.nullable;
  if (required != successor) indexes.emplace_back(AlterColumn{table.name, successor, required});
  successor = required;
  return joined({std::move(keys),
                 std::move(old_checks),
                 swap_names(table, twin),
                 std::move(indexes),
                 std::move(new_checks),
                 removal_of(triggers),
                 {DropColumn{table.name, original, successor}}});
}

Changes creation_of(const std::vector<Object>& objects) {
  Changes changes;
  for (const Object& object : objects) changes.emplace_back(ChangeObject{.after = object});
  return changes;
}

Changes removal_of(const std::vector<Object>& objects) { return inverse(creation_of(objects)); }

}  // namespace varve
