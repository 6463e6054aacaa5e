#pragma once

#include <string>
#include <string_view>

namespace varve::postgres {

/// SQL that PostgreSQL printed, in a spelling that it prints back unchanged. Its own spelling of
/// `IN ('a', 'b')` on a varchar comes back as another, so a schema would differ from its copy.
std::string stable_text(std::string_view sql);

}  // namespace varve::postgres
