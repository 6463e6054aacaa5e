#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.hpp"
#include "project/env_file.hpp"

namespace varve {

using Variables = std::map<std::string, std::string, std::less<>>;

/// The process's variables over those of a project's `.env` files. A value is expanded and decrypted when
/// it is asked for, so one that cannot be read stops only a command that needs it.
class Environment {
 public:
  /// `process` replaces the process's own variables when it is set.
  Environment(std::string root, std::optional<Variables> process, EnvRules rules);

  /// Nothing when it is unset or empty. Throws when it is set and cannot be read.
  [[nodiscard]] std::optional<std::string> get(std::string_view name) const;
  /// The same, for a variable that says which database is meant. By Bun's rules, one whose references come
  /// to nothing is an error, since the default is another database.
  [[nodiscard]] std::optional<std::string> get_address(std::string_view name) const;
  /// From the process alone, and as it stands.
  [[nodiscard]] std::optional<std::string> from_process(std::string_view name) const;
  /// `1`, `true`, `yes`, `on` or their opposites.
  [[nodiscard]] std::optional<bool> flag(std::string_view name) const;

  /// Greater for a variable whose source beats another's, and 0 for one that is unset or empty.
  [[nodiscard]] std::size_t strength(std::string_view name) const;
  /// The line that sets it, unless the process does.
  [[nodiscard]] std::optional<Location> location(std::string_view name) const;
  /// Throws for a value that is none of those `expected`.
  [[noreturn]] void reject(std::string_view name, std::string_view expected) const;

  /// What chose the files, such as `development` or `production`.
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  struct Entry {
    Assignment assignment;
    std::size_t file = 0;
    mutable std::optional<std::string> resolved;
  };

  void load_by_own_rules();
  void load_as_bun_does();
  void load(const std::string& file);
  [[nodiscard]] std::optional<std::string> chosen_name() const;
  [[nodiscard]] const char* process_value(std::string_view name) const;
  [[nodiscard]] std::optional<std::size_t> last_entry(std::string_view name, std::size_t before) const;
  [[nodiscard]] std::optional<std::string> lookup(std::string_view name, std::size_t before, int depth) const;
  [[nodiscard]] std::string resolve(std::size_t index, int depth) const;
  [[nodiscard]] std::string decrypted(std::string_view name, std::string value) const;
  [[nodiscard]] std::vector<std::string> private_keys() const;

  std::string root_;
  std::optional<Variables> process_;
  EnvRules rules_;
  std::vector<std::string> files_;
  std::vector<Entry> entries_;  ///< A later one beats an earlier one.
  std::map<std::string, std::vector<std::size_t>, std::less<>> entries_by_name_;
  std::string name_;
};

}  // namespace varve
