#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"
#include "varve/diagnostic.hpp"

namespace varve::cli {

/// A mistake in the command line itself. It exits 2, where other errors exit 1.
class UsageError : public Error {
 public:
  explicit UsageError(std::string message, std::string hint = "");
};

/// A parsed command line.
struct Arguments {
  const Command* command = nullptr;  ///< Null when none was named.
  std::vector<std::string> operands;
  /// The flags that were given, by name. A switch has no values.
  std::map<std::string_view, std::vector<std::string>> flags;

  /// The first one, or empty.
  [[nodiscard]] std::string operand() const { return operands.empty() ? "" : operands.front(); }
  [[nodiscard]] bool has(std::string_view flag) const { return flags.contains(flag); }
  [[nodiscard]] std::vector<std::string> values(std::string_view flag) const;
  /// Empty when the flag was not given.
  [[nodiscard]] std::string value(std::string_view flag) const;

  /// Throws a `UsageError` if more than one of them was given.
  void allow_one_of(std::initializer_list<std::string_view> alternatives) const;
};

/// Throws a `UsageError` that suggests what was meant.
Arguments read_arguments(std::vector<std::string> words);

/// The command with this name or alias. Throws a `UsageError` that suggests what was meant.
const Command& command_named(std::string_view name);

/// The command's name, then its aliases.
std::vector<std::string> names_of(const Command& command);

/// The flags that help and completions show: all but the refused ones.
std::vector<Flag> visible_flags(std::span<const Flag> flags);

}  // namespace varve::cli
