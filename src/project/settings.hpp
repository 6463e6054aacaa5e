#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.hpp"
#include "schema/dialect.hpp"

namespace varve {

inline constexpr std::string_view kSettingsFile = "varve.toml";

struct PackagePath {
  std::string path;
  Location listed_at;
};

/// What `varve.toml` says. Paths are as written, and empty where it is silent.
struct Settings {
  std::optional<Dialect> dialect;
  std::optional<bool> stacks_profile;
  bool forbids_handwritten = false;
  std::vector<PackagePath> packages;
  std::vector<std::string> silenced;  ///< The codes of warnings that are not to be given.
  std::string schema;                 ///< A file or a folder of SQL.
  Location schema_set_at;
  std::string models;
  std::string migrations;
  std::string snapshots;
  std::string database;
};

/// Throws all of the text's mistakes at once.
Settings parse_settings(std::string_view text);

}  // namespace varve
