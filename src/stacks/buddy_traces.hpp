#pragma once

#include "diff/mismatch.hpp"

namespace varve::stacks {

/// Whether `buddy migrate` leaves this difference between a database and a replay of its history.
bool is_left_by_buddy(const Mismatch& mismatch, const Expectations& all);

}  // namespace varve::stacks
