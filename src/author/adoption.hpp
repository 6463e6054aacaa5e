#pragma once

#include <string>
#include <vector>

#include "author/request.hpp"
#include "diff/compare.hpp"

namespace varve {

bool is_adopted(const State& state, const Difference& difference);

/// Records the differences that remain in the tables of the request, and returns those that are new.
/// Throws if they show that the snapshot claims a change which no file makes.
std::vector<std::string> adopt(State& state, const Request& request,
                               const std::vector<Difference>& remaining);

}  // namespace varve
