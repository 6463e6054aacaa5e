#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "schema/dialect.hpp"

namespace varve {

std::string quote_name(Dialect dialect, std::string_view name);
/// Quoted names, separated by commas.
std::string quote_names(Dialect dialect, const std::vector<std::string>& names);
/// A string literal. On MySQL it is for a session without NO_BACKSLASH_ESCAPES.
std::string quote_text(Dialect dialect, std::string_view text);
std::string quote_texts(Dialect dialect, const std::vector<std::string>& texts);

}  // namespace varve
