#pragma once

#include <string>
#include <vector>

#include "author/request.hpp"
#include "diff/compare.hpp"

namespace varve {

bool is_adopted(const State& state, const Difference& difference);

/// Records the differences that remain in the tables of the request, and returns those that are new.
/// Throws if they show that the record or the snapshot claims a change which no file makes.
std::vector<std::string> adopt(State& state, const Request& request,
                               const std::vector<Difference>& remaining);

/// For `Trust::snapshot_lost`, where a model that changed looks like an inherited difference. Throws if there
/// are `fresh` differences, or if `built` has what varve generated and the models no longer declare.
void refuse_to_adopt_changes(const Request& request, const History& history, const Schema& built,
                             std::vector<std::string> fresh);

}  // namespace varve
