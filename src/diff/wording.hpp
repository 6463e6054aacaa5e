#pragma once

// Two wordings of one definition. Layout, comments, quoting and letter case say nothing.

#include <string>

#include "schema/dialect.hpp"
#include "schema/expectation.hpp"

namespace varve {

/// One way to write all that is written alike.
std::string plain_wording(Dialect dialect, std::string_view sql);

/// For two definitions that one engine has reported, with their names.
bool worded_alike(Dialect dialect, const Definition& a, const Definition& b);

/// Whether `printed` may be what the engine makes of `given`, which it had printed itself. It can be true
/// of two that differ.
bool may_be_reprint(Dialect dialect, const Definition& given, const Definition& printed);

}  // namespace varve
