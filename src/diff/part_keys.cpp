#include "diff/part_keys.hpp"

#include "base/text.hpp"
#include "diff/wording.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/common/ddl.hpp"
#include "sql/cursor.hpp"
#include "sql/expression.hpp"

namespace varve {
namespace {

bool goes_by_content(Dialect dialect, const PartKey& key) {
  return key.kind != ObjectKind::column &&
         Cursor(dialect, key.name).at_any({"CHECK (", "UNIQUE (", "FOREIGN KEY ("});
}

}  // namespace

std::string Keying::table_name(const std::string& table) const {
  return capabilities_of(dialect).case_sensitive_tables ? table : lower(table);
}

PartKey Keying::member(const std::string& table, ObjectKind kind, const std::string& name) const {
  return {.table = table_name(table),
          .kind = kind,
          .name = capabilities_of(dialect).case_sensitive_names ? name : lower(name)};
}

PartKey Keying::of_table(const std::string& table) const {
  return {.table = table_name(table), .name = table_name(table)};
}

PartKey Keying::of(const std::string& table, const Column& column) const {
  return member(table, ObjectKind::column, column.name);
}

PartKey Keying::of(const std::string& table, const PrimaryKey& /*key*/) const {
  return member(table, ObjectKind::constraint, "primary key");
}

PartKey Keying::of(const std::string& table, const Index& index) const {
  return member(
      table, ObjectKind::index,
      index.name.empty() ? plain_wording(dialect, "unique " + Ddl{dialect}.parts(index)) : index.name);
}

// Engines make up the names of keys, and MySQL changes them with the table's.
PartKey Keying::of(const std::string& table, const ForeignKey& key) const {
  const Ddl ddl{dialect};
  return member(
      table, ObjectKind::constraint,
      plain_wording(dialect, phrase({"foreign key", ddl.names(key.columns), ddl.name(key.target)})));
}

PartKey Keying::of(const std::string& table, const Check& check) const {
  return member(
      table, ObjectKind::constraint,
      check.name.empty() ? plain_wording(dialect, "check " + enclosed(check.expression)) : check.name);
}

PartKey Keying::of(const Object& object) const {
  const ObjectId id = object.is_property() ? object.subject() : object.id();
  PartKey key = id.kind == ObjectKind::table && object.is_property() ? of_table(id.name)
                                                                     : member(id.table, id.kind, id.name);
  if (object.is_view()) key.name = table_name(object.name);
  if (object.is_property()) key.property = phrase({name_of(object.kind), object.aspect()});
  return key;
}

PartKeys Keying::of_members(const Table& table) const {
  PartKeys keys;
  for_each_list([&](auto list) {
    for (const auto& each : table.*list) keys.insert(of(table.name, each));
  });
  if (!table.primary_key.columns.empty()) keys.insert(of(table.name, table.primary_key));
  return keys;
}

PartKeys Keying::after(const Change& rename, const PartKeys& keys) const {
  const auto* table = std::get_if<RenameTable>(&rename);
  const auto* column = std::get_if<RenameColumn>(&rename);
  const auto rename_in_content = [this](PartKey& key, const std::string& from, const std::string& to) {
    if (goes_by_content(dialect, key))
      key.name = plain_wording(dialect, with_renamed(dialect, key.name, from, to));
  };
  PartKeys result;
  for (PartKey key : keys) {
    if (column != nullptr && key.table == table_name(column->table)) {
      if (key.kind == ObjectKind::column && key.name == member("", key.kind, column->from).name)
        key.name = member("", key.kind, column->to).name;
      rename_in_content(key, column->from, column->to);
    }
    if (table != nullptr && key.name.starts_with("foreign key (")) {
      const std::size_t end = key.name.rfind(") ") + 2;
      if (key.name.substr(end) == plain_wording(dialect, Ddl{dialect}.name(table->from)))
        key.name.replace(end, std::string::npos, plain_wording(dialect, Ddl{dialect}.name(table->to)));
    }
    if (table != nullptr && key.table == table_name(table->from)) {
      key.table = table_name(table->to);
      if (key.kind == ObjectKind::table) key.name = key.table;
      if (const std::string stem = lower(table->from) + "_chk_"; key.name.starts_with(stem))
        result.insert(member(key.table, key.kind, table->to + "_chk_" + key.name.substr(stem.size())));
    }
    result.insert(std::move(key));
  }
  return result;
}

}  // namespace varve
