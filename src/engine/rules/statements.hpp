#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sql/splitter.hpp"

namespace varve {

/// A splitter with the dialect's rules.
Splitter make_splitter(Dialect dialect, Splitter::Visit visit);

/// The statements of a text that is in memory already.
std::vector<std::string> split_statements(Dialect dialect, std::string_view sql);

}  // namespace varve
