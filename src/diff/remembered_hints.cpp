#include "diff/remembered_hints.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/values.hpp"
#include "diff/value_moves.hpp"
#include "sql/expression.hpp"

namespace varve {
namespace {

using Renames = std::map<std::string, std::string>;  ///< From the new name to the old.

/// Follows tables, or one table's columns, from name to name. A `Thing` has an `origin`: its first name, or
/// nothing if it came later.
template <class Thing>
class Trail {
 public:
  std::map<std::string, Thing> present;

  void start_with(const Thing& thing) { present[thing.origin] = first_[thing.origin] = thing; }

  /// An old name that is gone means the thing that first had it, which corrects an earlier step.
  void rename(const std::string& from, const std::string& to) {
    const auto moved = present.contains(from) ? present.find(from) : heir_of(from);
    if (moved != present.end()) {
      Thing thing = std::move(present.extract(moved).mapped());
      present[to] = std::move(thing);
    } else if (const Thing* dropped = find_in(first_, from)) {
      present[to] = *dropped;
    }
  }

  /// A hint stays in its model after it is carried out. `make` is called for those that are still due.
  void for_each_due(Renames renames, const auto& is_wanted, const auto& make) {
    const auto made = [&](const Renames::value_type& each) {
      const bool due = is_due(each.second, each.first, is_wanted);
      if (due) make(each.second, each.first);
      return due;
    };
    while (std::erase_if(renames, made) > 0) {
    }
  }

  [[nodiscard]] std::vector<std::string> unwanted(const auto& is_wanted) const {
    std::vector<std::string> names;
    for (const auto& [name, thing] : present) {
      if (!is_wanted(name)) names.push_back(name);
    }
    return names;
  }

  /// What `name` was first called, if that is another name. A hint holds where the trail knows no better.
  [[nodiscard]] std::string renamed_from(const std::string& name, const std::string& hinted) const {
    const Thing* thing = find_in(present, name);
    if (thing != nullptr && !thing->origin.empty() && thing->origin != name) return thing->origin;
    return first_.contains(hinted) && (thing == nullptr || thing->origin.empty()) ? "" : hinted;
  }

  /// The new names that no order of renames makes free.
  [[nodiscard]] std::vector<std::string> blocked() const {
    Renames renames;
    for (const auto& [name, thing] : present) {
      if (!thing.origin.empty() && thing.origin != name) renames[name] = thing.origin;
    }
    std::set<std::string> given_up;
    const auto made = [&](const Renames::value_type& each) {
      return (!first_.contains(each.first) || given_up.contains(each.first)) &&
             given_up.insert(each.second).second;
    };
    while (std::erase_if(renames, made) > 0) {
    }
    std::vector<std::string> names;
    for (const auto& [to, from] : renames) names.push_back(to);
    return names;
  }

 private:
  auto heir_of(const std::string& origin) {
    return std::ranges::find(present, origin, [](const auto& entry) { return entry.second.origin; });
  }

  bool is_due(const std::string& from, const std::string& to, const auto& is_wanted) {
    const Thing* holder = find_in(present, to);
    if (from.empty() || (holder != nullptr && !holder->origin.empty())) return false;
    if (present.contains(from)) return holder == nullptr || !is_wanted(from);
    const auto heir = heir_of(from);
    return heir != present.end() ? !is_wanted(heir->first) : first_.contains(from);
  }

  std::map<std::string, Thing> first_;
};

struct TracedColumn {
  std::string origin;
  Column column;
  std::string backfill;
  std::map<std::string, std::string> moves;
};

struct TracedTable {
  std::string origin;
  Trail<TracedColumn> columns;
};

class Recollector {
 public:
  Recollector(Dialect dialect, const Schema& before, Hints given)
      : dialect_(dialect), result_{.hints = std::move(given)} {
    for (const auto& [name, table] : before.tables) {
      TracedTable traced{.origin = name};
      for (const Column& column : table.columns) traced.columns.start_with({column.name, column});
      tables_.start_with(traced);
    }
  }

  void take(const Change& step) {
    if (const auto* rename = std::get_if<RenameTable>(&step)) {
      tables_.rename(rename->from, rename->to);
    } else if (std::holds_alternative<CreateTable>(step)) {
      tables_.present[table_of(step)] = {};
    } else if (std::holds_alternative<DropTable>(step)) {
      tables_.present.erase(table_of(step));
    } else if (TracedTable* table = find_in(tables_.present, table_of(step))) {
      take(step, table->columns);
    }
  }

  Recollection arrive_at(const Schema& wanted) && {
    Renames& renames = result_.hints.tables_renamed_from;
    const auto is_wanted = [&](const std::string& name) { return wanted.tables.contains(name); };
    tables_.for_each_due(renames, is_wanted, [this](const std::string& from, const std::string& to) {
      add_step(RenameTable{from, to});
    });
    for (const std::string& name : tables_.unwanted(is_wanted)) add_step(DropTable{{.name = name}});
    for (const auto& [name, table] : wanted.tables) {
      renames[name] = tables_.renamed_from(name, renames[name]);
      if (renames[name].empty()) renames.erase(name);
      TracedTable* traced = find_in(tables_.present, name);
      if (traced != nullptr && !traced->origin.empty()) arrive_at(table, traced->columns);
    }
    append(result_.blocked, tables_.blocked());
    return std::move(result_);
  }

 private:
  void take(const Change& step, Trail<TracedColumn>& columns) const {
    if (const auto* rename = std::get_if<RenameColumn>(&step)) {
      for (auto& [name, traced] : columns.present)
        traced.backfill = with_renamed(dialect_, traced.backfill, rename->from, rename->to);
      columns.rename(rename->from, rename->to);
    } else if (const auto* add = std::get_if<AddColumn>(&step)) {
      columns.present[add->column.name] = {.column = add->column, .backfill = add->backfill};
    } else if (const auto* drop = std::get_if<DropColumn>(&step)) {
      columns.present.erase(drop->column.name);
    } else if (const auto* alter = std::get_if<AlterColumn>(&step)) {
      if (TracedColumn* traced = find_in(columns.present, alter->after.name)) {
        traced->column = alter->after;
        if (traced->backfill.empty()) traced->backfill = alter->backfill;
        add_moves(traced->moves, alter->renamed_values);
      }
    }
  }

  void add_step(Change step) { take(result_.new_steps.emplace_back(std::move(step))); }

  [[nodiscard]] ColumnHint hint_for(const Table& table, const Column& column) const {
    const ColumnHint* hint = find_in(result_.hints.columns, std::pair(table.name, column.name));
    return hint != nullptr ? *hint : ColumnHint();
  }

  void arrive_at(const Table& wanted, Trail<TracedColumn>& columns) {
    Renames renames;
    for (const Column& column : wanted.columns) renames[column.name] = hint_for(wanted, column).renamed_from;
    const auto is_wanted = [&](const std::string& name) { return renames.contains(name); };
    columns.for_each_due(renames, is_wanted, [&](const std::string& from, const std::string& to) {
      add_step(RenameColumn{wanted.name, from, to});
    });
    for (const std::string& name : columns.unwanted(is_wanted)) {
      Column column = columns.present.at(name).column;
      column.name = name;
      add_step(DropColumn{wanted.name, std::move(column)});
    }
    for (const Column& column : wanted.columns) {
      ColumnHint hint = hint_for(wanted, column);
      note_values(wanted.name, find_in(columns.present, column.name), column, hint);
      hint.renamed_from = columns.renamed_from(column.name, hint.renamed_from);
      if (const TracedColumn* traced = find_in(columns.present, column.name)) {
        if (hint.backfill.empty()) hint.backfill = traced->backfill;
        hint.moves_are_due = !traced->moves.empty();
        if (hint.moves_are_due) hint.renamed_values = traced->moves;
      }
      result_.hints.columns.erase({wanted.name, column.name});
      if (hint != ColumnHint()) result_.hints.columns[{wanted.name, column.name}] = std::move(hint);
    }
    for (const std::string& name : columns.blocked()) result_.blocked.push_back(wanted.name + "." + name);
  }

  void note_values(const std::string& table, const TracedColumn* traced, const Column& wanted,
                   const ColumnHint& hint) {
    if (traced == nullptr) {
      if (!hint.backfill.empty()) add_step(AddColumn{table, wanted, hint.backfill});
      return;
    }
    AlterColumn step{table, traced->column, wanted};
    step.before.name = wanted.name;
    if (step.before.nullable && !wanted.nullable) step.backfill = hint.backfill;
    if (!wanted.type.values.empty())
      step.renamed_values = due_moves(table + "." + wanted.name, step.before.type, wanted.type, hint);
    if (!step.backfill.empty() || !step.renamed_values.empty()) add_step(std::move(step));
  }

  Dialect dialect_;
  Trail<TracedTable> tables_;
  Recollection result_;
};

}  // namespace

Recollection recollect(Dialect dialect, const Changes& steps, const Schema& before, const Schema& wanted,
                       Hints given) {
  Recollector recollector(dialect, before, std::move(given));
  for (const Change& step : steps) recollector.take(step);
  return std::move(recollector).arrive_at(wanted);
}

}  // namespace varve
