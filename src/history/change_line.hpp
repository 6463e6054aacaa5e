#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/change.hpp"
#include "schema/expectation.hpp"

namespace varve {

/// Reads back what `describe` printed. Nothing if it is no change.
std::optional<Change> parse_change(std::string_view line);

/// A line for each object, and one for each run of a table's parts that have the same impact.
std::vector<std::string> describe(const Expectations& expectations);

/// Adds those of one such line. False if it cannot be read.
bool parse_expectations(std::string_view line, Expectations& expectations);

}  // namespace varve
