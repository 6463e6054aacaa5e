#pragma once

// The text with which `varve new` starts a file.

#include <string>
#include <string_view>

#include "history/checksums.hpp"
#include "schema/dialect.hpp"

namespace varve {

std::string file_template(std::string_view label, Dialect dialect);

/// The checksums that varve.sum is to list. A file that is still its template is about to be edited, and so
/// is left out.
Checksums checksums_to_list(const History& history, Dialect dialect);

}  // namespace varve
