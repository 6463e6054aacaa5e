#pragma once

// Stacks' snapshot file, with Stacks' keys only. varve's own are in the state.

#include <string>
#include <string_view>

#include "schema/plan.hpp"

namespace varve {

struct Snapshot {
  Plan plan;
  std::string updated_at = "1970-01-01T00:00:00.000Z";
};

/// Throws for a malformed snapshot: taking it for an absent one would hide what it owned.
Snapshot parse_snapshot(std::string_view text, const std::string& file);
std::string to_text(const Snapshot& snapshot);

/// The snapshot's `plan` alone, indented.
std::string plan_json(const Plan& plan);

/// Puts what both plans have in the order of `previous`, so that rewriting a snapshot moves no line.
void keep_order(Plan& plan, const Plan& previous);

}  // namespace varve
