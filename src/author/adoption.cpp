#include "author/adoption.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "base/values.hpp"

namespace varve {
namespace {

/// Stacks' generator writes the snapshot too, and its SQL differs from varve's in small ways.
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

/// Whether this run gave a column another collation than its model asks for, to suit a key or an index.
bool is_fitted_collation(const Intent& intent, const Difference& difference) {
  const Table* before = find_in(intent.before.tables, difference.table);
  if (difference.aspect != "collation" || before == nullptr) return false;
  const Column* old = find_named(before->columns, difference.name);
  const Column* wanted = find_named(intent.wanted.tables.at(difference.table).columns, difference.name);
  return old == nullptr || wanted == nullptr || *old != *wanted;
}

}  // namespace

bool is_adopted(const State& state, const Difference& difference) {
  const auto* adopted = find_in(state.adopted, difference.table);
  return adopted != nullptr && adopted->contains(describe(difference));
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
                             !is_renamed(intent, difference.table) &&
                             !is_fitted_collation(intent, difference);
      // A hand-written file has made this one since. It is for `verify` to report, not for a passing run to
      // bless.
      if (was_owned && request.trust == Trust::full) continue;
      (was_owned && contradicts_record(difference, request.trust) ? unmade : fresh)
          .push_back(describe(difference));
    }
    state.adopted[difference.table].insert(describe(difference));
  }
  if (unmade.empty()) return fresh;
  throw Error(
      {.code = "snapshot-mismatch",
       .message = "the snapshot claims what no migration makes: in the history, " + join(unmade, "; "),
       .hint = "restore the missing migration; or `varve generate --catch-up` writes the differences anew"});
}

}  // namespace varve
