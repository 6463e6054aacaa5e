#pragma once

// Reading a migration, from its file or from the text that stands in for it.

#include <functional>
#include <string>
#include <string_view>

#include "history/header.hpp"
#include "history/history.hpp"

namespace varve {

Header read_header(const Migration& file);

struct SourceStatement {
  std::string_view sql;  ///< Without leading comments and the delimiter. Valid during the visit only.
  std::uint32_t line = 0;
};

/// Streams the file: only one statement is in memory at a time.
void for_each_statement(Dialect dialect, const Migration& file,
                        const std::function<void(const SourceStatement&)>& visit);

}  // namespace varve
