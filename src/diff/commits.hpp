#pragma once

#include <algorithm>
#include <iterator>
#include <vector>

#include "schema/change.hpp"
#include "schema/dialect.hpp"

namespace varve {

/// Cuts one table's changes wherever what follows cannot share a file with what came before.
std::vector<Changes> cut_at_commits(Dialect dialect, Changes changes, const Schema& schema, bool online);

/// The changes of all these files, as one list.
Changes joined(std::vector<Changes> files);

/// Removes and returns those that pass the test, which sees the list whole.
template <class Test>
Changes extract(Changes& changes, const Test& test) {
  Changes kept;
  Changes taken;
  for (const Change& change : changes) (test(change) ? taken : kept).push_back(change);
  if (!taken.empty()) changes = std::move(kept);
  return taken;
}

}  // namespace varve
