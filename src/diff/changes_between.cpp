#include "diff/changes_between.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>

#include "base/values.hpp"
#include "diff/backfill_order.hpp"
#include "diff/value_moves.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "schema/physical_names.hpp"
#include "sql/expression.hpp"

namespace varve {
namespace {

using ColumnSet = std::set<std::pair<std::string, std::string>>;

/// A table in its three states. What is dropped before columns are renamed is told in the terms of `was`.
struct Versions {
  const Table& was;
  const Table& renamed;  ///< Its members stand at the same positions as in `was`.
  const Table& to;
};

bool stands_on_generated_column(const Index& index) {
  return std::ranges::any_of(
      index.parts, [](const IndexPart& part) { return part.column.starts_with(kHiddenColumnPrefix); });
}

/// Whether the drop must come before any column is renamed. The others come after: on MySQL an index or a
/// primary key must go in the same statement that adds its successor, also when the file is reversed.
bool clears_the_way(const Change& change) {
  if (const auto* index = std::get_if<DropIndex>(&change)) return stands_on_generated_column(index->index);
  if (const auto* column = std::get_if<DropColumn>(&change)) return !column->column.generated.empty();
  return is_one_of<DropForeignKey, DropCheck>(change);
}

/// Within a stage, changes go in the order of `Change`'s alternatives.
int stage_of(const Change& change) {
  if (clears_the_way(change)) return 0;
  if (is_one_of<RenameColumn>(change)) return 1;
  const auto* add = std::get_if<AddColumn>(&change);
  const bool builds_on_columns =
      (add != nullptr && !add->column.generated.empty()) ||
      is_one_of<AddPrimaryKey, AddIndex, AddCheck, AddForeignKey, AlterTable>(change);
  return builds_on_columns ? 3 : 2;
}

template <class Member>
bool equal_but_for_name(Member member, const Member& other) {
  member.name = other.name;
  return member == other;
}

class Differ {
 public:
  Differ(Dialect dialect, const Hints& hints)
      : dialect_(dialect), engine_(capabilities_of(dialect)), hints_(hints) {}

  void note_rename(const RenameColumn& rename) {
    changes_.emplace_back(rename);
    if (engine_.restates_columns) unsettled_.emplace(rename.table, rename.to);
  }

  void compare_but_foreign_keys(const Versions& table) {
    compare_columns(table);
    compare_primary_key(table);
    const auto never = [](const auto&) { return false; };
    const std::size_t first = changes_.size();
    compare_members<AddIndex, DropIndex>(table, &Table::indexes, RenameMember::Kind::index, never);
    for (std::size_t i = first; i < changes_.size(); ++i) {
      const auto* drop = std::get_if<DropIndex>(&changes_[i]);
      if (drop != nullptr && drop->index.unique) lost_keys_.emplace(table.to.name, columns_of(drop->index));
    }
    compare_members<AddCheck, DropCheck>(table, &Table::checks, RenameMember::Kind::check, never);
    const AlterTable alter{
        table.to.name, {table.renamed.options, table.renamed.lineage}, {table.to.options, table.to.lineage}};
    if (alter.before.options != alter.after.options ||
        alter.before.lineage.parents != alter.after.lineage.parents ||
        alter.before.lineage.bound != alter.after.lineage.bound)
      add(alter);
  }

  /// A server refuses to change either end of a key, so the key is set aside meanwhile.
  void compare_foreign_keys(const Versions& table) {
    const auto is_unsettled = [&](const std::string& name, const std::vector<std::string>& columns) {
      return std::ranges::any_of(
          columns, [&](const std::string& column) { return unsettled_.contains({name, column}); });
    };
    compare_members<AddForeignKey, DropForeignKey>(
        table, &Table::foreign_keys, RenameMember::Kind::foreign_key, [&](const ForeignKey& key) {
          return engine_.checks_references &&
                 (is_unsettled(table.to.name, key.columns) || is_unsettled(key.target, key.target_columns) ||
                  lost_keys_.contains({key.target, key.target_columns}));
        });
  }

  void add(Change change) { changes_.push_back(std::move(change)); }

  Changes take() {
    const auto order = [this](const Change& change) {
      return std::tuple<const std::string&, int, std::size_t>(
          table_of(change), loses_a_generated_column(change) ? 0 : stage_of(change), change.index());
    };
    if (!std::ranges::is_sorted(changes_, {}, order)) std::ranges::stable_sort(changes_, {}, order);
    order_backfills(dialect_, changes_);
    return std::move(changes_);
  }

 private:
  /// Such a column is dropped first, so its indexes must be too.
  [[nodiscard]] bool loses_a_generated_column(const Change& change) const {
    const auto* drop = std::get_if<DropIndex>(&change);
    return drop != nullptr && std::ranges::any_of(dropped_generated_, [&](const auto& column) {
             return column.first == drop->table && reads(dialect_, drop->index, column.second);
           });
  }

  [[nodiscard]] std::string backfill_for(const Table& table, const Column& column) const {
    const ColumnHint* hint = find_in(hints_.columns, std::pair(table.name, column.name));
    return hint != nullptr ? bare(dialect_, hint->backfill) : "";
  }

  [[nodiscard]] std::map<std::string, std::string> moves_for(const Table& table, const Column& before,
                                                             const Column& after) const {
    const ColumnHint* hint =
        after.type.values.empty() ? nullptr : find_in(hints_.columns, std::pair(table.name, after.name));
    if (hint == nullptr) return {};
    return due_moves(table.name + "." + after.name, before.type, after.type, *hint);
  }

  [[nodiscard]] bool survives(const Column& before, const Column* after) const {
    return after != nullptr && same_expression(dialect_, before.generated, after->generated);
  }

  void compare_columns(const Versions& table) {
    for (std::size_t i = 0; i < table.renamed.columns.size(); ++i) {
      const Column& before = table.renamed.columns[i];
      const Column* after = find_named(table.to.columns, before.name);
      if (!survives(before, after)) {
        if (!before.generated.empty()) dropped_generated_.emplace(table.to.name, before.name);
        add(DropColumn{table.to.name, before.generated.empty() ? before : table.was.columns[i]});
      } else if (auto moves = moves_for(table.to, before, *after); before != *after || !moves.empty()) {
        alter_column(table.to, before, *after, moves);
      }
    }
    for (const Column& after : table.to.columns) {
      if (!survives(after, find_named(table.renamed.columns, after.name))) {
        add(AddColumn{table.to.name, after, after.auto_increment ? "" : backfill_for(table.to, after)});
      }
    }
  }

  void alter_column(const Table& table, const Column& before, const Column& after,
                    const std::map<std::string, std::string>& moves) {
    add(AlterColumn{table.name, before, after,
                    before.nullable && !after.nullable ? backfill_for(table, after) : "", moves});

    Column but_default = before;
    but_default.default_sql = after.default_sql;
    const bool converts = before.type != after.type &&
                          (before.type.kind != after.type.kind || before.type.kind == TypeKind::enumeration);
    const bool widens_id = before.type.kind == TypeKind::integer && after.type.kind == TypeKind::bigint;
    if (!moves.empty() || (engine_.keys_need_same_type ? but_default != after : converts && !widens_id))
      unsettled_.emplace(table.name, after.name);
  }

  void compare_primary_key(const Versions& table) {
    const PrimaryKey& before = table.renamed.primary_key;
    const PrimaryKey& after = table.to.primary_key;
    if (before.columns == after.columns && before.extra == after.extra) {
      if (before.name != after.name)
        add(RenameMember{table.to.name, RenameMember::Kind::primary_key, before.name, after.name});
      return;
    }
    if (!before.columns.empty()) add(DropPrimaryKey{table.to.name, before});
    if (!after.columns.empty()) add(AddPrimaryKey{table.to.name, after});
    lost_keys_.emplace(table.to.name, before.columns);
  }

  template <class Add, class Drop, class Member, class MustGo>
  void compare_members(const Versions& table, std::vector<Member> Table::* list, RenameMember::Kind kind,
                       MustGo must_go) {
    const bool can_rename = kind == RenameMember::Kind::index || engine_.renames_constraints;
    std::vector<Member> wanted = table.to.*list;
    for (std::size_t i = 0; i < (table.renamed.*list).size(); ++i) {
      const Member& before = (table.renamed.*list)[i];
      auto match = std::ranges::find(wanted, before);
      if (match == wanted.end() && can_rename && !before.name.empty()) {
        match = std::ranges::find_if(wanted, [&](const Member& each) {
          return !each.name.empty() && equal_but_for_name(before, each) &&
                 find_named(table.renamed.*list, each.name) == nullptr;
        });
      }
      if (match == wanted.end() || must_go(before)) {
        add(Drop{table.to.name, clears_the_way(Drop{"", before}) ? (table.was.*list)[i] : before});
        continue;
      }
      if (match->name != before.name) add(RenameMember{table.to.name, kind, before.name, match->name});
      wanted.erase(match);
    }
    for (Member& member : wanted) add(Add{table.to.name, std::move(member)});
  }

  Dialect dialect_;
  const Capabilities& engine_;
  const Hints& hints_;
  Changes changes_;
  ColumnSet unsettled_;
  ColumnSet dropped_generated_;
  std::set<std::pair<std::string, std::vector<std::string>>> lost_keys_;
};

}  // namespace

Changes changes_between(Dialect dialect, Schema from, const Schema& to, const Hints& hints) {
  Changes changes = rename_tables(dialect, hints, from);
  Differ differ(dialect, hints);
  // A copy of a large schema is much of a run's memory, and most runs rename nothing.
  std::optional<Schema> copy;
  if (std::ranges::any_of(hints.columns,
                          [](const auto& hint) { return !hint.second.renamed_from.empty(); })) {
    for (const Change& rename : rename_columns(dialect, hints, copy.emplace(from)))
      differ.note_rename(std::get<RenameColumn>(rename));
  }
  const Schema& renamed = copy ? *copy : from;

  std::set<std::string> renaming_values;
  for (const auto& [column, hint] : hints.columns) {
    if (hint.renamed_values.empty()) continue;
    refuse_circular_moves(column.first + "." + column.second, hint);
    renaming_values.insert(column.first);
  }

  std::vector<Versions> kept;
  for (const auto& [name, table] : from.tables) {
    if (const Table* after = find_in(to.tables, name)) {
      kept.push_back({table, renamed.tables.at(name), *after});
    } else {
      differ.add(DropTable{table});
    }
  }
  for (const Versions& table : kept) {
    if (table.renamed != table.to || renaming_values.contains(table.to.name))
      differ.compare_but_foreign_keys(table);
  }
  for (const Versions& table : kept) differ.compare_foreign_keys(table);
  for (const auto& [name, table] : to.tables) {
    if (!from.tables.contains(name)) differ.add(CreateTable{table});
  }
  append(changes, differ.take());
  return changes;
}

}  // namespace varve
