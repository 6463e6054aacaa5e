#pragma once

#include <string>
#include <string_view>

#include "cli/command.hpp"
#include "cli/style.hpp"

namespace varve::cli {

std::string_view version();

/// The commands and the global flags.
std::string overview(const Style& style);
std::string help(const Command& command, const Style& style);
/// The overview and the help of every command, as man(7) source.
std::string man_page();

}  // namespace varve::cli
