#pragma once

// varve.sum: a version line, a sorted line per file, and one for each accepted edit.

#include <map>
#include <string>
#include <string_view>

#include "history/history.hpp"

namespace varve {

inline constexpr std::string_view kChecksumFile = "varve.sum";
inline constexpr std::string_view kArchiveFolder = "archive/";

/// By path from the migrations folder.
using Checksums = std::map<std::string, std::string, std::less<>>;

Checksums parse_checksums(std::string_view text, const std::string& file);
/// Of a file that a merge left in conflict, those of both sides.
Edits parse_edits(std::string_view text);
std::string to_text(const Checksums& checksums, const Edits& edits = {});

Checksums checksums_of(const History& history);

}  // namespace varve
