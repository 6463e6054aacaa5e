#pragma once

#include <functional>
#include <vector>

#include "varve/context.hpp"

namespace varve::cli {

/// Runs a check, and prints what it finds or throws as the commands that GitHub Actions shows on a diff.
void with_annotations(const Context& context, const std::function<std::vector<Diagnostic>()>& check);

}  // namespace varve::cli
