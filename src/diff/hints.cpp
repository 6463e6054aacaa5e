#include "diff/hints.hpp"

#include <optional>

#include "base/values.hpp"
#include "engine/common/working_schema.hpp"

namespace varve {
namespace {

/// One rename can free the name that another needs, so this goes round until none is left to make.
template <class Entries, class Rename>
Changes make_renames(Dialect dialect, Entries entries, Schema& schema, Rename rename_for) {
  Changes made;
  const auto make = [&](const auto& entry) {
    const std::optional<Change> rename = rename_for(entry.first, entry.second);
    if (rename) follow(dialect, made.emplace_back(*rename), schema);
    return rename.has_value();
  };
  while (std::erase_if(entries, make) > 0) {
  }
  return made;
}

void add_table_rename(Hints& hints, const RenameTable& rename) {
  auto earlier = hints.tables_renamed_from.extract(rename.from);
  hints.tables_renamed_from[rename.to] = earlier.empty() ? rename.from : earlier.mapped();
  for (auto& [key, hint] : std::exchange(hints.columns, {})) {
    hints.columns[{key.first == rename.from ? rename.to : key.first, key.second}] = std::move(hint);
  }
}

void add_alteration(ColumnHint& hint, const AlterColumn& alter) {
  if (!alter.backfill.empty()) hint.backfill = alter.backfill;
  hint.moves_are_due = true;
  for (auto& [from, to] : hint.renamed_values) {
    if (const std::string* next = find_in(alter.renamed_values, to)) to = *next;
  }
  hint.renamed_values.insert(alter.renamed_values.begin(), alter.renamed_values.end());
}

}  // namespace

void Hints::add(const PlanTable& table) {
  if (!table.renamed_from.empty()) tables_renamed_from[table.name] = table.renamed_from;
  for (const PlanColumn& column : table.columns) {
    ColumnHint hint{column.renamed_from, column.backfill, column.renamed_values};
    if (hint != ColumnHint{}) columns[{table.name, column.name}] = std::move(hint);
  }
}

void Hints::add(const Change& change) {
  if (const auto* table = std::get_if<RenameTable>(&change)) {
    add_table_rename(*this, *table);
  } else if (const auto* rename = std::get_if<RenameColumn>(&change)) {
    auto earlier = columns.extract({rename->table, rename->from});
    ColumnHint& hint = columns[{rename->table, rename->to}] =
        earlier.empty() ? ColumnHint() : earlier.mapped();
    if (hint.renamed_from.empty()) hint.renamed_from = rename->from;
  } else if (const auto* added = std::get_if<AddColumn>(&change)) {
    columns[{added->table, added->column.name}] = {.backfill = added->backfill};
  } else if (const auto* alter = std::get_if<AlterColumn>(&change)) {
    add_alteration(columns[{alter->table, alter->after.name}], *alter);
  } else if (const auto* dropped = std::get_if<DropColumn>(&change)) {
    columns.erase({dropped->table, dropped->column.name});
  }
}

Changes rename_tables(Dialect dialect, const Hints& hints, Schema& schema) {
  return make_renames(dialect, hints.tables_renamed_from, schema,
                      [&](const std::string& to, const std::string& from) -> std::optional<Change> {
                        if (!schema.tables.contains(from) || schema.tables.contains(to)) return std::nullopt;
                        return RenameTable{from, to};
                      });
}

Changes rename_columns(Dialect dialect, const Hints& hints, Schema& schema) {
  return make_renames(
      dialect, hints.columns, schema, [&](const auto& key, const ColumnHint& hint) -> std::optional<Change> {
        const Table* table = find_in(schema.tables, key.first);
        const auto has = [&](const std::string& name) { return find_named(table->columns, name) != nullptr; };
        if (table == nullptr || !has(hint.renamed_from) || has(key.second)) return std::nullopt;
        return RenameColumn{key.first, hint.renamed_from, key.second};
      });
}

Schema renamed(Dialect dialect, const Hints& hints, Schema schema) {
  rename_tables(dialect, hints, schema);
  rename_columns(dialect, hints, schema);
  return schema;
}

}  // namespace varve
