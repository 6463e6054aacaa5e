#include <algorithm>

#include "engine/sqlite/render/sqlite.hpp"

namespace varve::sqlite {
namespace {

bool is_inline(const ForeignKey& key) { return key.name.empty() && key.columns.size() == 1; }

bool spells_out_key(const Table& table, const Index& index) {
  return index.method == kIndexOfKey && columns_of(index) == table.primary_key.columns;
}

bool has_plain_key(const Table& table) {
  return std::ranges::none_of(table.indexes,
                              [&](const Index& index) { return spells_out_key(table, index); });
}

}  // namespace

std::string column_sql(const Table& table, const Column& column) {
  const bool is_key = table.primary_key.columns == std::vector{column.name} && has_plain_key(table);
  const bool is_rowid = is_key && column.type.kind == TypeKind::integer;
  const std::string name = kDdl.name(column.name);
  const std::string values =
      column.type.values.empty() ? "" : phrase({name, "IN", kDdl.texts(column.type.values)});
  std::string sql =
      phrase({name, kRules.type_sql(column.type),
              when(!column.nullable && (!is_rowid || column.says_not_null.value), "NOT NULL"),
              when(is_key, "PRIMARY KEY"), when(is_key && column.auto_increment, "AUTOINCREMENT"),
              clause("DEFAULT", column.default_sql), clause("COLLATE", kDdl.name(column.collation)),
              clause("GENERATED ALWAYS AS", enclosed(column.generated)), when(column.stored, "STORED"),
              clause("CHECK", enclosed(values)), column.extra});
  for (const ForeignKey& key : table.foreign_keys) {
    if (is_inline(key) && key.columns.front() == column.name) sql += " " + kDdl.references(key);
  }
  return sql;
}

std::string table_sql(const Table& table, const std::string& name) {
  std::vector<std::string> members;
  members.reserve(table.columns.size());
  for (const Column& column : table.columns) members.push_back(column_sql(table, column));
  if (table.primary_key.columns.size() > 1 && has_plain_key(table))
    members.push_back(kDdl.constraint(table.primary_key));
  for (const Index& index : table.indexes) {
    if (!index.constraint) continue;
    members.push_back(kDdl.constraint(index));
    if (spells_out_key(table, index))
      members.back().replace(0, std::string_view("UNIQUE").size(), kIndexOfKey);
  }
  for (const ForeignKey& key : table.foreign_keys) {
    if (!is_inline(key)) members.push_back(kDdl.constraint(key));
  }
  for (const Check& check : table.checks) members.push_back(kDdl.constraint(check));
  return kDdl.create_table(name, members, table.options);
}

void create_indexes(Script& script, const Table& table) {
  for (const Index& index : table.indexes) {
    if (!index.constraint) script.add(kDdl.create_index(table.name, index));
  }
}

}  // namespace varve::sqlite
