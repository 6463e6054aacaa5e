#include "schema/hints.hpp"

#include "base/values.hpp"

namespace varve {
namespace {

void add_table_rename(Hints& hints, const RenameTable& rename) {
  auto earlier = hints.tables_renamed_from.extract(rename.from);
  hints.tables_renamed_from[rename.to] = earlier.empty() ? rename.from : earlier.mapped();
  for (auto& [key, hint] : std::exchange(hints.columns, {})) {
    hints.columns[{key.first == rename.from ? rename.to : key.first, key.second}] = std::move(hint);
  }
}

void add_column_rename(Hints& hints, const RenameColumn& rename) {
  auto earlier = hints.columns.extract({rename.table, rename.from});
  ColumnHint& hint = hints.columns[{rename.table, rename.to}] =
      earlier.empty() ? ColumnHint() : earlier.mapped();
  if (hint.renamed_from.empty()) hint.renamed_from = rename.from;
}

void add_alteration(ColumnHint& hint, const AlterColumn& alter) {
  if (!alter.backfill.empty()) hint.backfill = alter.backfill;
  hint.moves_are_due = true;
  add_moves(hint.renamed_values, alter.renamed_values);
}

}  // namespace

void add_moves(std::map<std::string, std::string>& moves, const std::map<std::string, std::string>& later) {
  for (auto& [from, to] : moves) {
    if (const std::string* next = find_in(later, to)) to = *next;
  }
  moves.insert(later.begin(), later.end());
}

void Hints::add(const Change& change) {
  if (const auto* table = std::get_if<RenameTable>(&change)) {
    add_table_rename(*this, *table);
  } else if (const auto* rename = std::get_if<RenameColumn>(&change)) {
    add_column_rename(*this, *rename);
  } else if (const auto* added = std::get_if<AddColumn>(&change)) {
    columns[{added->table, added->column.name}] = {.backfill = added->backfill};
  } else if (const auto* alter = std::get_if<AlterColumn>(&change)) {
    add_alteration(columns[{alter->table, alter->after.name}], *alter);
  } else if (const auto* dropped = std::get_if<DropColumn>(&change)) {
    if (dropped->twin) add_column_rename(*this, {dropped->table, dropped->column.name, dropped->twin->name});
    columns.erase({dropped->table, dropped->column.name});
  } else if (const auto* fill = std::get_if<FillColumn>(&change)) {
    columns[{fill->table, fill->column.name}].backfill = fill->backfill;
  }
}

}  // namespace varve
