#include "stacks/buddy_traces.hpp"

#include <algorithm>

namespace varve::stacks {
namespace {

/// On PostgreSQL, buddy drops a column's default before each change of its type.
bool lacks_only_its_default(Column found, const Column& expected, Impact impact) {
  if (!found.default_sql.empty() || impact == Impact::remake || impact == Impact::retype) return false;
  found.default_sql = expected.default_sql;
  return impact == Impact::set_default ? !expected.default_sql.empty() : found == expected;
}

/// On SQLite, buddy runs a file of unique indexes again after a rebuild has replaced them under other names.
bool repeats_a_known_index(const Index& found, const std::string& table, const Expectations& all) {
  return found.unique && std::ranges::any_of(all, [&](const Expectation& each) {
           const auto* known = std::get_if<Index>(&each.definition);
           return known != nullptr && each.table == table && known->unique && known->parts == found.parts &&
                  known->where == found.where;
         });
}

}  // namespace

bool is_left_by_buddy(const Mismatch& mismatch, const Expectations& all) {
  if (!mismatch.found) return false;
  if (!mismatch.expected) {
    const auto* index = std::get_if<Index>(&*mismatch.found);
    return index != nullptr && repeats_a_known_index(*index, mismatch.table, all);
  }
  const auto* column = std::get_if<Column>(&*mismatch.found);
  return column != nullptr &&
         lacks_only_its_default(*column, std::get<Column>(*mismatch.expected), mismatch.impact);
}

}  // namespace varve::stacks
