#include "author/adoption.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "apply/source.hpp"
#include "base/text.hpp"
#include "base/values.hpp"

namespace varve {
namespace {

/// Stacks' SQL differs from varve's in small ways, so its snapshot is only contradicted by what is absent.
bool contradicts_record(const Difference& difference, Trust trust) {
  const bool is_absent =
      difference.kind == Difference::Kind::missing && difference.part != Difference::Part::foreign_key;
  return trust == Trust::files_changed || (trust == Trust::snapshot_changed && is_absent);
}

bool is_renamed(const Intent& intent, const std::string& table) {
  const Table& before = intent.before.tables.at(table);
  return std::ranges::any_of(intent.hints.columns, [&](const auto& entry) {
    return entry.first.first == table && find_named(before.columns, entry.second.renamed_from) != nullptr;
  });
}

/// Whether this run left a column otherwise than its model asks on purpose: a newly declared one keeps what
/// the history or its key's target gives it, and a collation may have to suit a key or an index.
bool is_fitted(const Intent& intent, const Difference& difference) {
  const Table* before = find_in(intent.before.tables, difference.table);
  if (difference.part != Difference::Part::column || difference.kind != Difference::Kind::differs ||
      before == nullptr)
    return false;
  const Column* old = find_named(before->columns, difference.name);
  const Column* wanted = find_named(intent.wanted.tables.at(difference.table).columns, difference.name);
  return old == nullptr || (difference.aspect == "collation" && (wanted == nullptr || *old != *wanted));
}

/// The tables, columns and indexes that generated files made, as table and name. A table has no name.
std::set<std::pair<std::string, std::string>> made_by_generated_files(const History& history) {
  std::set<std::pair<std::string, std::string>> made;
  for (const ApplicationFile& file : history.application) {
    for (const Change& change : read_header(file).changes) {
      const std::string& table = table_of(change);
      if (is_one_of<CreateTable, RenameTable>(change)) made.emplace(table, "");
      if (const auto* added = std::get_if<AddColumn>(&change)) made.emplace(table, added->column.name);
      if (const auto* added = std::get_if<AddIndex>(&change)) made.emplace(table, added->index.name);
      if (const auto* rename = std::get_if<RenameColumn>(&change)) made.emplace(table, rename->to);
      const auto* create = std::get_if<CreateTable>(&change);
      if (create == nullptr) continue;
      for (const Column& column : create->definition.columns) made.emplace(table, column.name);
      for (const Index& index : create->definition.indexes) made.emplace(table, index.name);
    }
  }
  return made;
}

}  // namespace

bool is_adopted(const State& state, const Difference& difference) {
  const auto* adopted = find_in(state.adopted, difference.table);
  return adopted != nullptr && adopted->contains(difference);
}

std::vector<std::string> adopt(State& state, const Request& request,
                               const std::vector<Difference>& remaining) {
  const Intent& intent = request.intent;
  const State earlier = state;
  const std::set<std::string> declared(request.order.begin(), request.order.end());
  std::erase_if(state.adopted, [&](const auto& entry) {
    return !declared.contains(entry.first) || intent.wanted.tables.contains(entry.first);
  });

  std::vector<std::string> fresh;
  std::vector<std::string> unmade;
  for (const Difference& difference : remaining) {
    if (!is_adopted(earlier, difference)) {
      const bool was_owned = intent.before.tables.contains(difference.table) &&
                             !is_renamed(intent, difference.table) && !is_fitted(intent, difference);
      // A hand-written file made this difference. Adopting it here would hide it from `verify`.
      if (was_owned && request.trust == Trust::full) continue;
      (was_owned && contradicts_record(difference, request.trust) ? unmade : fresh)
          .push_back(describe(difference));
    }
    state.adopted[difference.table].insert(difference);
  }
  if (unmade.empty()) return fresh;
  throw Error(
      {.code = "snapshot-mismatch",
       .message = fmt::format("{} claims what no migration makes: in the history, {}",
                              request.trust == Trust::snapshot_changed ? "the snapshot" : kStateFile,
                              join(unmade, "; ")),
       .hint = "restore the missing migration; or `varve generate --catch-up` writes the differences anew"});
}

void refuse_to_adopt_changes(const Request& request, const History& history, const Schema& built,
                             std::vector<std::string> fresh) {
  const auto made = made_by_generated_files(history);
  for (const Difference& each :
       differences(built, request.intent.wanted, {request.intent.dialect, Strictness::structure})) {
    if (each.kind == Difference::Kind::extra && made.contains({each.table, each.name}))
      fresh.push_back(describe(each));
  }
  if (fresh.empty()) return;
  throw Error(
      {.code = "snapshot-missing",
       .message = fmt::format(
           "{} is in version 1, so without the snapshot varve cannot tell why, in the history, {}",
           kStateFile, join(fresh, "; ")),
       .hint = "run `varve generate` in a checkout that has the snapshot, and commit the upgraded state; or "
               "`varve generate --catch-up` makes the history match the models, but drops nothing"});
}

}  // namespace varve
