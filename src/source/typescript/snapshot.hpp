#pragma once

// Stacks' snapshot file, with Stacks' keys only.

#include <string>
#include <string_view>

#include "source/typescript/plan.hpp"

namespace varve {

/// The `updatedAt` of every snapshot that varve writes.
inline constexpr std::string_view kUndated = "1970-01-01T00:00:00.000Z";

/// Throws for a malformed snapshot: taking it for an absent one would hide what it owned.
Plan parse_snapshot(std::string_view text, const std::string& file);
std::string to_snapshot(const Plan& plan);

/// The snapshot's `plan` alone, indented.
std::string plan_json(const Plan& plan);

}  // namespace varve
