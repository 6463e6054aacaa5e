#pragma once

// Commands and flags are plain data. Parsing, help, the man page and completions all read the same table.

#include <span>
#include <string_view>

namespace varve::cli {

struct Flag {
  std::string_view name;  ///< Without its dashes.
  char letter = '\0';
  std::string_view value;  ///< What help calls its value. Empty for a switch.
  std::string_view help;
  std::string_view choices;  ///< The values to offer in a shell, separated by spaces.
  bool repeats = false;
  bool refused = false;  ///< A flag of `buddy` that varve does not support. `help` says why.
};

struct Call;
struct Report;

struct Command {
  std::string_view name;
  std::string_view aliases;  ///< Separated by spaces.
  std::string_view operand;  ///< What help calls what may follow. Empty if nothing may.
  std::string_view choices;  ///< The operands to offer in a shell, separated by spaces.
  std::string_view summary;
  std::string_view description;
  std::string_view examples;  ///< One per line.
  std::span<const Flag> flags;
  Report (*run)(const Call&) = nullptr;

  [[nodiscard]] bool takes_files() const { return operand == "[FILE...]"; }
};

std::span<const Flag> global_flags();
std::span<const Command> commands();

}  // namespace varve::cli
