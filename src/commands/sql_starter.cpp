#include "commands/sql_starter.hpp"

#include <fmt/core.h>

#include "io/files.hpp"
#include "project/settings.hpp"

namespace varve {

std::string schema_path_of(const Project& project) {
  return project.has_sql_schema() ? project.settings().schema : "database/schema";
}

bool add_schema_setting(const Project& project) {
  if (project.has_sql_schema()) return false;
  const std::string path = join_path(project.root(), kSettingsFile);
  std::string text = "\n" + read_text(path).value_or("version = 1\n");
  // It must come before any table, as `version` does.
  const std::size_t version = text.find("\nversion");
  const std::size_t end = text.find('\n', version == std::string::npos ? 0 : version + 1);
  text.insert(std::min(end, text.size()), fmt::format("\nschema = \"{}\"", schema_path_of(project)));
  replace_file(path, text.substr(1));
  return true;
}

}  // namespace varve
