#pragma once

// What `init --sql` and `pull --sql` share: a project's first steps towards a schema in SQL.

#include <string>

#include "project/project.hpp"

namespace varve {

inline constexpr std::string_view kFirstTableFile = "users.sql";
extern const std::string_view kFirstTable;

/// As `varve.toml` has it, or else the usual one.
std::string schema_path_of(const Project& project);

/// Makes `varve.toml` name that path, and creates the file if it is missing. False if it has the setting.
bool add_schema_setting(const Project& project);

}  // namespace varve
