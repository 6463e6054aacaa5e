#pragma once

// Names and SQL may hold any bytes, and terminals and CI logs take some byte sequences for commands.

#include <string>
#include <string_view>

namespace varve {

/// Valid UTF-8 with no control character but tab and line feed, and no workflow command of GitHub Actions.
/// The offending bytes are written as `\xNN`.
std::string printable(std::string_view text);

/// The same for a JSON text, which keeps its meaning. A byte that is not UTF-8 becomes U+FFFD.
std::string printable_json(std::string_view json);

/// Whether GitHub Actions could take a line of `text` for a command.
bool has_workflow_command(std::string_view text);

bool has_control_character(std::string_view text);

}  // namespace varve
