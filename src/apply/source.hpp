#pragma once

// Reading a migration, from its file or from the text that stands in for it.

#include <functional>
#include <string>
#include <string_view>

#include "history/header.hpp"
#include "history/history.hpp"
#include "sql/splitter.hpp"

namespace varve {

/// How much of a history's text is kept in memory at once.
inline constexpr std::size_t kMostHeldBytes = std::size_t{16} << 20U;

/// The same file with its `text`, if that is short, so that it is read from the disk only once.
Migration with_text_if_short(Migration file);

Header read_header(const Migration& file);

/// Streams the file: only one statement is in memory at a time.
Outline for_each_statement(Dialect dialect, const Migration& file,
                           const std::function<void(const SourceStatement&)>& visit,
                           Splitter::VisitRows visit_rows = {});

}  // namespace varve
