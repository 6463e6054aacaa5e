#pragma once

// The syntax of `.env` files.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace varve {

/// Whose rules a project's `.env` files follow. A Stacks application gets its values from Bun.
enum class EnvRules : std::uint8_t { varve, bun };

struct Assignment {
  std::string name;
  std::string value;  ///< Without its quotes, and not expanded yet.
  std::uint32_t line = 0;
  /// Why the line cannot be read. Other programs share the file, so that matters only if the value is needed.
  std::string problem;
  bool operator==(const Assignment&) const = default;
};

/// The assignments in decoded text, in order.
std::vector<Assignment> parse_env_file(std::string_view text, EnvRules rules);

using VariableLookup = std::function<std::optional<std::string>(std::string_view name)>;

struct Expansion {
  std::string text;
  std::string problem;  ///< Why there is no text. It never quotes the value, which may be a secret.
};

/// Replaces `${V}`, `${V:-x}`, `${V-x}`, `${V:+x}` and `${V+x}`, and by Bun's rules also `$V` and `\$`.
/// A `$(command)` is a problem: none is run.
Expansion expand_variables(std::string_view value, const VariableLookup& lookup, EnvRules rules);

}  // namespace varve
