#include "schema/change.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "base/values.hpp"
#include "schema/dependencies.hpp"

namespace varve {
namespace {

// A value that several were merged into cannot be told apart again, so only lone renames go back. The
// others are mapped to themselves, which makes the loss a hazard.
std::map<std::string, std::string> renamed_back(const AlterColumn& change) {
  const ColumnType& before = change.before.type;
  const bool is_textual =
      contains(std::array{TypeKind::enumeration, TypeKind::string, TypeKind::text}, before.kind);
  std::map<std::string, std::string> back;
  for (const auto& [from, to] : change.renamed_values) {
    const auto shares_target = [&](const auto& other) { return other.second == to; };
    const bool existed = before.kind != TypeKind::enumeration || contains(before.values, to);
    const bool keeps_own_rows = existed && !change.renamed_values.contains(to);
    if (is_textual && !keeps_own_rows && std::ranges::count_if(change.renamed_values, shares_target) == 1) {
      back[to] = from;
    } else if (existed) {
      back[to] = to;
    }
  }
  return back;
}

Change inverse(const Change& change) {
  return std::visit(
      Overloaded{
          [](const CreateTable& c) -> Change { return DropTable{c.definition}; },
          [](const DropTable& c) -> Change { return CreateTable{c.definition}; },
          [](const RenameTable& c) -> Change {
            return RenameTable{c.to, c.from, c.to_schema, c.from_schema};
          },
          [](const AddColumn& c) -> Change { return DropColumn{c.table, c.column, c.twin}; },
          [](const DropColumn& c) -> Change { return AddColumn{c.table, c.column, "", c.twin}; },
          [](const RenameColumn& c) -> Change { return RenameColumn{c.table, c.to, c.from}; },
          [](const AlterColumn& c) -> Change {
            return AlterColumn{c.table, c.after, c.before, "", renamed_back(c)};
          },
          [](const FillColumn& c) -> Change { return c; },
          [](const AddPrimaryKey& c) -> Change { return DropPrimaryKey{c.table, c.key}; },
          [](const DropPrimaryKey& c) -> Change { return AddPrimaryKey{c.table, c.key}; },
          [](const AddIndex& c) -> Change { return DropIndex{c.table, c.index}; },
          [](const DropIndex& c) -> Change { return AddIndex{c.table, c.index}; },
          [](const AddForeignKey& c) -> Change { return DropForeignKey{c.table, c.key}; },
          [](const DropForeignKey& c) -> Change { return AddForeignKey{c.table, c.key}; },
          [](const AddCheck& c) -> Change { return DropCheck{c.table, c.check}; },
          [](const DropCheck& c) -> Change { return AddCheck{c.table, c.check}; },
          [](const RenameMember& c) -> Change { return RenameMember{c.table, c.kind, c.to, c.from}; },
          [](const AlterTable& c) -> Change { return AlterTable{c.table, c.after, c.before}; },
          [](const CarryRows& c) -> Change {
            using enum CarryRows::Way;
            return CarryRows{c.table, c.columns, c.way == out ? back : out};
          },
          [](const ChangeObject& c) -> Change { return ChangeObject{c.after, c.before}; },
      },
      change);
}

template <class Member>
void rename(std::vector<Member>& members, const std::string& from, const std::string& to) {
  if (Member* member = find_named(members, from)) member->name = to;
}

// SQLite's constraints may have no name, and are then known by what they say.
template <class Member>
void remove(std::vector<Member>& members, const Member& gone) {
  std::erase_if(
      members, [&](const Member& each) { return gone.name.empty() ? each == gone : each.name == gone.name; });
}

template <class Visit>
void for_each_key_to(Schema& schema, const std::string& target, Visit visit) {
  for (auto& [name, table] : schema.tables) {
    for (ForeignKey& key : table.foreign_keys) {
      if (key.target == target) visit(key);
    }
  }
}

template <class Visit>
void for_each_use(Schema& schema, Visit visit) {
  for (Object& object : schema.objects) std::ranges::for_each(object.uses, visit);
}

void rename_table(const RenameTable& change, Schema& schema) {
  auto node = schema.tables.extract(change.from);
  if (node.empty()) return;
  node.key() = node.mapped().name = change.to;
  if (change.from_schema != change.to_schema) node.mapped().schema = change.to_schema;
  schema.tables.insert(std::move(node));
  for_each_key_to(schema, change.from, [&](ForeignKey& key) { key.target = change.to; });
  for (Object& object : schema.objects) {
    if (object.table == change.from) object.table = change.to;
  }
  for_each_use(schema, [&](ObjectId& used) {
    std::string& table = used.kind == ObjectKind::table ? used.name : used.table;
    if (table == change.from) table = change.to;
  });
  for (auto& [name, table] : schema.tables)
    std::ranges::replace(table.lineage.parents, change.from, change.to);
}

void rename_column(const RenameColumn& change, Table& table, Schema& schema) {
  const auto rename_in = [&](std::vector<std::string>& names) {
    std::ranges::replace(names, change.from, change.to);
  };
  rename(table.columns, change.from, change.to);
  rename_in(table.primary_key.columns);
  for (ForeignKey& key : table.foreign_keys) rename_in(key.columns);
  for (Index& index : table.indexes) {
    for (IndexPart& part : index.parts) {
      if (part.column == change.from) part.column = change.to;
    }
  }
  for_each_key_to(schema, table.name, [&](ForeignKey& key) { rename_in(key.target_columns); });
  for_each_use(schema, [&](ObjectId& used) {
    if (used == ObjectId{ObjectKind::column, change.from, table.name}) used.name = change.to;
  });
}

void rename_member(const RenameMember& change, Table& table) {
  switch (change.kind) {
    case RenameMember::Kind::index:
      rename(table.indexes, change.from, change.to);
      if (auto link = table.lineage.attached.extract(change.from))
        table.lineage.attached.emplace(change.to, std::move(link.mapped()));
      break;
    case RenameMember::Kind::primary_key:
      table.primary_key.name = change.to;
      break;
    case RenameMember::Kind::foreign_key:
      rename(table.foreign_keys, change.from, change.to);
      break;
    case RenameMember::Kind::check:
      rename(table.checks, change.from, change.to);
      break;
  }
}

void drop_table(const std::string& name, Schema& schema) {
  for (const std::string& gone : with_descendants(schema, name)) {
    const Table* table = find_in(schema.tables, gone);
    if (gone != name && table->lineage.bound.empty()) continue;  // Only partitions go with their parent.
    schema.tables.erase(gone);
    std::erase_if(schema.objects, [&](const Object& object) { return object.table == gone; });
  }
}

void change_object(const ChangeObject& change, Schema& schema) {
  const auto old = std::ranges::find_if(schema.objects, [&](const Object& object) {
    return change.before && object.name == change.before->name && object.id() == change.before->id();
  });
  if (old == schema.objects.end()) {
    if (change.after) schema.objects.push_back(*change.after);
  } else if (change.after) {
    // A header does not say what an object uses.
    std::vector<ObjectId> uses = std::exchange(*old, *change.after).uses;
    if (old->uses.empty()) old->uses = std::move(uses);
  } else {
    schema.objects.erase(old);
  }
}

}  // namespace

const std::string& table_of(const Change& change) {
  return std::visit(
      []<class C>(const C& c) -> const std::string& {
        if constexpr (requires { c.table; }) {
          return c.table;
        } else if constexpr (requires { c.definition; }) {
          return c.definition.name;
        } else if constexpr (requires { c.to; }) {
          return c.to;
        } else {
          return (c.after ? c.after : c.before)->table;
        }
      },
      change);
}

std::vector<std::string> tables_locked_by(const Changes& changes) {
  std::set<std::string> tables;
  for (const Change& change : changes) {
    tables.insert(table_of(change));
    std::visit(
        [&tables](const auto& c) {
          if constexpr (requires { c.key.target; }) {
            tables.insert(c.key.target);
          } else if constexpr (requires { c.definition; }) {
            for (const ForeignKey& key : c.definition.foreign_keys) tables.insert(key.target);
          } else if constexpr (requires { c.from_schema; }) {
            tables.insert(c.from);
          }
        },
        change);
  }
  return {tables.begin(), tables.end()};
}

Column altered(Column column, const AlterColumn& change) {
  const auto take = [&](auto Column::*... properties) {
    ((column.*properties = change.before.*properties != change.after.*properties ? change.after.*properties
                                                                                 : column.*properties),
     ...);
  };
  take(&Column::type, &Column::nullable, &Column::default_sql, &Column::auto_increment, &Column::collation,
       &Column::generated, &Column::stored, &Column::invisible, &Column::extra);
  return column;
}

std::string_view backfill_of(const Change& change) {
  if (const auto* add = std::get_if<AddColumn>(&change)) return add->backfill;
  if (const auto* fill = std::get_if<FillColumn>(&change)) return fill->backfill;
  const auto* alter = std::get_if<AlterColumn>(&change);
  return alter != nullptr ? std::string_view(alter->backfill) : "";
}

Changes inverse(const Changes& changes) {
  Changes inverted;
  inverted.reserve(changes.size());
  for (const Change& change : changes) {
    if (!std::holds_alternative<FillColumn>(change)) inverted.push_back(inverse(change));
  }
  std::ranges::reverse(inverted);
  return inverted;
}

void apply(const Change& change, Schema& schema) {
  Table absent;
  Table* found = find_in(schema.tables, table_of(change));
  Table& table = found != nullptr ? *found : absent;
  std::visit(Overloaded{
                 [&](const CreateTable& c) { schema.tables[c.definition.name] = c.definition; },
                 [&](const DropTable& c) { drop_table(c.definition.name, schema); },
                 [&](const RenameTable& c) { rename_table(c, schema); },
                 [&](const AddColumn& c) { table.columns.push_back(c.column); },
                 [&](const DropColumn& c) { remove(table.columns, c.column); },
                 [&](const RenameColumn& c) { rename_column(c, table, schema); },
                 [&](const AlterColumn& c) {
                   if (Column* column = find_named(table.columns, c.before.name)) *column = c.after;
                 },
                 [&](const AddPrimaryKey& c) { table.primary_key = c.key; },
                 [&](const DropPrimaryKey&) { table.primary_key = {}; },
                 [&](const AddIndex& c) { table.indexes.push_back(c.index); },
                 [&](const DropIndex& c) { remove(table.indexes, c.index); },
                 [&](const AddForeignKey& c) { table.foreign_keys.push_back(c.key); },
                 [&](const DropForeignKey& c) { remove(table.foreign_keys, c.key); },
                 [&](const AddCheck& c) { table.checks.push_back(c.check); },
                 [&](const DropCheck& c) { remove(table.checks, c.check); },
                 [&](const RenameMember& c) { rename_member(c, table); },
                 [&](const AlterTable& c) {
                   table.options = c.after.options;
                   table.lineage = c.after.lineage;
                 },
                 [](const FillColumn&) {},
                 [](const CarryRows&) {},
                 [&](const ChangeObject& c) { change_object(c, schema); },
             },
             change);
}

}  // namespace varve
