#pragma once

// Names in the database are derived from the declared ones alone, the same on every dialect and every run.

#include <cstddef>
#include <string>
#include <string_view>

namespace varve {

/// PostgreSQL cuts longer names, and MySQL refuses them.
inline constexpr std::size_t kLongestName = 63;

/// Starts the name of each generated column on which MySQL emulates an index that it lacks.
inline constexpr std::string_view kHiddenColumnPrefix = "_varve_";

/// Starts the name of a column, an index or a key that is built beside the one whose name it is to take.
inline constexpr std::string_view kSparePrefix = "_varve_spare_";

/// Starts the name of a trigger that serves a rolling change. PostgreSQL fires triggers in the order of their
/// names, and it must see what the others have written.
inline constexpr std::string_view kTriggerPrefix = "zz_varve_";

/// Seven characters that stand for the text: Stacks' FNV-1a over UTF-16, in base 36.
std::string fingerprint(std::string_view text);

/// The name, cut and given its fingerprint if it has more than `kLongestName` bytes.
std::string capped_name(std::string name);

/// Stacks' name for a declared index, which varve gives to checks as well.
std::string index_name(std::string_view table, std::string_view declared);

}  // namespace varve
