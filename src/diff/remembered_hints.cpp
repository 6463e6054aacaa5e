#include "diff/remembered_hints.hpp"

#include <algorithm>
#include <limits>
#include <ranges>
#include <set>
#include <span>
#include <utility>

#include "base/values.hpp"
#include "diff/commits.hpp"

namespace varve {
namespace {

/// Follows names back through the changes, until they are ones that `before` has.
class Recollection {
 public:
  Recollection(const Changes& made, const Schema& before, Hints& hints)
      : made_(made), before_(before), hints_(hints) {}

  void recall(const Table& wanted) {
    const std::string* hinted = find_in(hints_.tables_renamed_from, wanted.name);
    std::string name = hinted != nullptr && !before_.tables.contains(wanted.name) ? *hinted : wanted.name;
    of_table_.clear();
    for (const Change& change : std::views::reverse(made_)) {
      if (table_of(change) != name) continue;
      const auto* rename = std::get_if<RenameTable>(&change);
      if (is_one_of<CreateTable>(change) || (rename != nullptr && before_.tables.contains(name))) break;
      of_table_.push_back(&change);
      if (rename != nullptr) name = rename->from;
    }
    const Table* old = find_in(before_.tables, name);
    if (old == nullptr) return;
    if (name != wanted.name) hints_.tables_renamed_from[wanted.name] = name;
    // A column can take over the name that another has given up.
    given_up_.clear();
    for (std::size_t known = std::numeric_limits<std::size_t>::max();
         std::exchange(known, given_up_.size()) != given_up_.size();) {
      for (const Column& column : wanted.columns) recall(*old, wanted.name, column);
    }
  }

 private:
  void recall(const Table& old, const std::string& table, const Column& wanted) {
    const ColumnHint* given = find_in(hints_.columns, std::pair(table, wanted.name));
    ColumnHint hint = given != nullptr ? *given : ColumnHint();
    const auto is_known = [&](const std::string& name) {
      return find_named(old.columns, name) != nullptr && (name != wanted.name || !given_up_.contains(name));
    };
    std::string name = hint.renamed_from.empty() || is_known(wanted.name) ? wanted.name : hint.renamed_from;
    std::string backfill;
    std::vector<const AlterColumn*> alterations;  // Newest first.
    for (const Change* change : of_table_) {
      if (const auto* rename = std::get_if<RenameColumn>(change); rename != nullptr && rename->to == name) {
        if (is_known(name)) break;
        name = rename->from;
      } else if (const auto* alter = std::get_if<AlterColumn>(change);
                 alter != nullptr && alter->after.name == name) {
        alterations.push_back(alter);
        if (backfill.empty()) backfill = alter->backfill;
      } else if (const auto* add = std::get_if<AddColumn>(change);
                 add != nullptr && add->column.name == name) {
        if (backfill.empty()) backfill = add->backfill;
        break;
      }
    }
    const Column* origin = is_known(name) ? find_named(old.columns, name) : nullptr;
    if (origin != nullptr && name != wanted.name) given_up_.insert(hint.renamed_from = name);
    if (hint.backfill.empty() && (origin == nullptr || (origin->nullable && !wanted.nullable)))
      hint.backfill = backfill;
    if (hint.renamed_values.empty() && origin != nullptr && origin->type.values != wanted.type.values)
      recall_moves(alterations, origin->type.values, hint);
    if (hint != ColumnHint()) hints_.columns[{table, wanted.name}] = std::move(hint);
  }

  /// The moves since the column last had these values, as one.
  static void recall_moves(const std::vector<const AlterColumn*>& alterations,
                           const std::vector<std::string>& values, ColumnHint& hint) {
    const auto first = std::ranges::find(alterations, values,
                                         [](const AlterColumn* each) { return each->before.type.values; });
    if (first == alterations.end()) return;
    Hints moves;
    for (const AlterColumn* each : std::views::reverse(std::span(alterations.begin(), first + 1)))
      moves.add(AlterColumn{.renamed_values = each->renamed_values});
    hint.renamed_values = moves.columns.begin()->second.renamed_values;
    hint.moves_are_due = !hint.renamed_values.empty();
  }

  const Changes& made_;
  const Schema& before_;
  Hints& hints_;
  std::vector<const Change*> of_table_;  ///< The changes to the table in hand, newest first.
  std::set<std::string> given_up_;       ///< The old names of its renamed columns.
};

}  // namespace

void remember_hints(const Changes& made, const Schema& before, const Schema& wanted, Hints& hints) {
  if (made.empty()) return;
  Recollection recollection(made, before, hints);
  for (const auto& [name, table] : wanted.tables) {
    const Table* old = find_in(before.tables, name);
    if (old == nullptr || *old != table) recollection.recall(table);
  }
}

}  // namespace varve
