#pragma once

#include <vector>

#include "diff/compare.hpp"

namespace varve {

/// The part of `differences` that is about views, triggers, grants and the like.
///
/// Under `Strictness::structure`, `expected` may be a prediction, whose text has not followed renames. Then
/// only what is missing or extra counts, and a property only if it is missing from something that is there.
std::vector<Difference> object_differences(const Schema& actual, const Schema& expected, Likeness like);

}  // namespace varve
