#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "history/history.hpp"
#include "schema/dialect.hpp"

namespace varve::stacks {

/// How a history first names a table.
enum class Mention : std::uint8_t { creates, creates_if_missing, other };

/// The first mention of each of these tables that has one. As for Stacks, a comment counts, unless varve
/// wrote the file.
std::map<std::string, Mention> first_mentions(Dialect dialect, std::span<const Migration> files,
                                              std::vector<std::string> tables);

}  // namespace varve::stacks
