#pragma once

// How Stacks derives one name from another. Live schemas depend on every quirk.

#include <string>
#include <string_view>

namespace varve::models {

/// `shelfCode` gives `shelf_code`, and `PDFLink` gives `pdf_link`.
std::string snake(std::string_view name);
/// `tide_chart` gives `TideChart`.
std::string pascal(std::string_view name);
/// The table of a model that names none: `Ferry` gives `ferries`, and `APIKey` gives `a_p_i_keys`.
std::string default_table(std::string_view model);
/// Drops one final `s`, so `ferries` gives `ferrie`.
std::string singular(std::string_view table);

}  // namespace varve::models
