// The files of a schema in SQL. project/project.hpp declares what is here.

#include <fmt/core.h>

#include <algorithm>

#include "base/diagnostic.hpp"
#include "base/encoding.hpp"
#include "base/text.hpp"
#include "io/files.hpp"
#include "project/project.hpp"
#include "project/project_state.hpp"

namespace varve {
namespace {

constexpr std::size_t kMostSchemaFiles = 20'000;
constexpr std::size_t kLargestSchema = std::size_t{16} << 20U;

bool is_schema_file_name(std::string_view name) {
  return !name.starts_with('.') && lower(name).ends_with(".sql");
}

std::vector<std::string> paths_of_schema(const Project& project) {
  const Settings& settings = project.settings();
  const auto refuse = [&](std::string_view problem, std::string hint) {
    throw Error({.code = "missing-schema",
                 .message = fmt::format("{} {}", settings.schema, problem),
                 .hint = std::move(hint),
                 .location = settings.schema_set_at});
  };
  const std::string path = real_path(join_path(project.root(), settings.schema));
  std::vector<std::string> paths = is_file(path) ? std::vector{path} : files_below(path, is_schema_file_name);
  // Taking it for an empty schema would drop everything.
  if (paths.empty())
    refuse(is_folder(path) ? "has no .sql file" : "does not exist",
           "restore it, or name the schema's file or folder; an empty file declares nothing");
  const std::string migrations = join_path(project.migrations_folder(), "");
  if (migrations.starts_with(join_path(path, "")) || path.starts_with(migrations))
    refuse("overlaps the folder of the migrations", "give the schema a folder of its own");
  return paths;
}

[[noreturn]] void refuse_size(std::string message, std::string file) {
  throw Error({.code = "too-large",
               .message = std::move(message),
               .hint = "a schema holds no rows: dump it without them",
               .location = Location{.file = std::move(file)}});
}

/// For MySQL, `drizzle-kit export` first lists its input, up to an empty line.
std::string without_drizzles_greeting(std::string text) {
  if (!text.starts_with("Reading schema files:\n")) return text;
  const std::string_view greeting = std::string_view(text).substr(0, text.find("\n\n"));
  return text.replace(0, greeting.size(), static_cast<std::size_t>(std::ranges::count(greeting, '\n')), '\n');
}

std::vector<SchemaFile> read_schema_files(const Project& project) {
  const std::vector<std::string> paths = paths_of_schema(project);
  if (paths.size() > kMostSchemaFiles)
    refuse_size(fmt::format("the schema has {} files, and may have {}", paths.size(), kMostSchemaFiles),
                project.settings().schema);
  std::vector<SchemaFile> files;
  std::size_t room = kLargestSchema;
  for (const std::string& path : paths) {
    SchemaFile& file = files.emplace_back(SchemaFile{.path = relative_to(project.root(), path)});
    try {
      std::optional<std::string> text = read_text(path, room);
      if (!text) fail_with_errno("read", path);
      file.text = without_drizzles_greeting(with_line_feeds(std::move(*text)));
    } catch (const Error& error) {
      if (error.diagnostics().front().code != "too-large") throw;
      refuse_size("with this file the schema has more than 16 MiB", file.path);
    }
    room -= std::min(room, file.text.size());
  }
  return files;
}

}  // namespace

bool Project::has_sql_schema() const { return !settings().schema.empty(); }

const std::vector<SchemaFile>& Project::schema_files() const {
  std::optional<std::vector<SchemaFile>>& files = state_->schema_files;
  if (!files) files = has_sql_schema() ? read_schema_files(*this) : std::vector<SchemaFile>();
  return *files;
}

const std::string& Project::schema_digest() const {
  if (has_sql_schema() && state_->schema_digest.empty()) state_->schema_digest = digest_of(schema_files());
  return state_->schema_digest;
}

}  // namespace varve
