#pragma once

#include "varve/verify.hpp"

namespace varve::cli {

/// Runs `verify`, and prints what it finds or throws as the commands that GitHub Actions shows on a diff.
VerifyResult verify_with_annotations(const Context& context, const VerifyOptions& options);

}  // namespace varve::cli
