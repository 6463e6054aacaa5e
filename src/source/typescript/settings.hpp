#pragma once

// Values from a configuration file's default export, read without running it.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "source/typescript/source_text.hpp"
#include "varve/diagnostic.hpp"

namespace varve {

/// The value of an environment variable. It is asked only for those that a setting needs, and may throw.
using ReadVariable = std::function<std::optional<std::string>(const std::string& name)>;

struct Setting {
  enum class Kind : std::uint8_t { boolean, text, other };
  Kind kind = Kind::other;
  bool truthy = false;
  std::string text;                ///< Of a boolean, number or text, as JavaScript prints it.
  std::vector<std::string> items;  ///< Of an array, each as JavaScript prints it.
  Location location;
};

/// The value under `keys`, such as {"safety", "migrateFresh"}. Nothing when the file or a key is missing,
/// or the value is null or undefined. `process.env` and `Bun.env` give text; Stacks' `env` also turns
/// `true` and `false` into booleans. Throws when the value is only known at run time.
std::optional<Setting> read_setting(const ReadSource& read, const std::string& file,
                                    const std::vector<std::string>& keys, const ReadVariable& variable);

}  // namespace varve
