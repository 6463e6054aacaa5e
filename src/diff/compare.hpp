#pragma once

#include <vector>

#include "diff/likeness.hpp"
#include "schema/difference.hpp"

namespace varve {

/// Column order does not count, and an index or constraint may have another name unless the comparison
/// is exact.
std::vector<Difference> differences(const Schema& actual, const Schema& expected, Likeness like);
std::vector<Difference> differences(const Table& actual, const Table& expected, Likeness like);

/// Where `actual` falls short of the tables of `expected`. What it has beyond them does not count.
std::vector<Difference> shortfalls(const Schema& actual, const Schema& expected, Likeness like);

}  // namespace varve
