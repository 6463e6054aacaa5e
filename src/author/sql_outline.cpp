#include "author/sql_outline.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/common/ddl.hpp"
#include "engine/rules/rules.hpp"
#include "engine/session/catalog.hpp"

namespace varve {
namespace {

ColumnOutline column_outline(Dialect dialect, const Table& table, const Column& column) {
  ColumnOutline outline{.name = column.name,
                        .type = rules_of(dialect).type_sql(column.type),
                        .is_key = contains(table.primary_key.columns, column.name),
                        .is_unique = std::ranges::any_of(table.indexes,
                                                         [&](const Index& index) {
                                                           return index.unique && index.where.empty() &&
                                                                  index.parts.size() == 1 &&
                                                                  index.parts.front().column == column.name;
                                                         }),
                        .is_nullable = column.nullable};
  std::vector<std::string> remarks{std::string(when(outline.is_key, "primary key")),
                                   std::string(when(!outline.is_key && !column.nullable, "required")),
                                   clause("default", column.default_sql),
                                   clause("computed as", column.generated)};
  for (const ForeignKey& key : table.foreign_keys) {
    if (key.columns.front() != column.name) continue;
    outline.parent = key.target;
    remarks.push_back("refers to " + key.target +
                      (key.target_columns.empty() ? "" : "." + key.target_columns.front()));
    remarks.push_back(clause("on delete", lower(key.on_delete)));
  }
  std::erase(remarks, "");
  outline.remarks = join(remarks, ", ");
  return outline;
}

void add_members(Dialect dialect, const Table& table, TableOutline& outline) {
  for (const Column& column : table.columns)
    outline.columns.push_back(column_outline(dialect, table, column));
  for (const Index& index : table.indexes) {
    const std::string parts =
        join(index.parts, ", ", [](const IndexPart& part) { return part.column + part.expression; });
    outline.indexes.push_back(
        {index.name, phrase({when(index.unique, "unique"), enclosed(parts), clause("where", index.where)})});
  }
  for (const Check& check : table.checks) outline.checks.push_back({check.name, check.expression});
  if (!table.lineage.parents.empty()) outline.kind = table.lineage.bound.empty() ? "heir" : "partition";
  outline.sources = table.lineage.parents;
}

TableOutline view_outline(const Object& view, Connection& db) {
  TableOutline outline{.name = view.name,
                       .kind = view.is_view() ? std::string(name_of(view.kind)) : "virtual table"};
  for (const Row& row : db.try_query(rules_of(db.dialect()).columns_query(view)).value_or(std::vector<Row>()))
    outline.columns.push_back({.name = field(row, 0), .type = field(row, 1)});
  for (const ObjectId& used : view.uses) {
    const std::string& source = used.kind == ObjectKind::column ? used.table : used.name;
    if (used.kind >= ObjectKind::table && used.kind <= ObjectKind::materialized_view &&
        !contains(outline.sources, source))
      outline.sources.push_back(source);
  }
  return outline;
}

}  // namespace

void add_outlines(std::vector<TableOutline>& tables, const Declaration& declared, Connection& db) {
  for (const auto& [name, table] : declared.schema.tables) {
    TableOutline* model = declared.extended.contains(name) ? find_named(tables, name) : nullptr;
    add_members(db.dialect(), table,
                model != nullptr ? *model : tables.emplace_back(TableOutline{.name = name}));
  }
  for (const Object& object : declared.schema.objects) {
    if (object.is_view() || object.kind == ObjectKind::table) tables.push_back(view_outline(object, db));
    TableOutline* holder =
        object.table.empty() || object.is_property() ? nullptr : find_named(tables, object.table);
    if (holder != nullptr) holder->attachments.push_back({object.name, std::string(name_of(object.kind))});
  }
}

}  // namespace varve
