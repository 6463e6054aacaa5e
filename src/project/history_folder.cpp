#include "project/history_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/diagnostic.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "engine/rules/dialect_marks.hpp"
#include "history/state.hpp"
#include "io/files.hpp"

namespace varve {
namespace {

bool is_migration(const FolderEntry& entry) { return !entry.is_folder && entry.name.ends_with(".sql"); }

// Backups that editors and merges leave, and Stacks' `.sql.disabled` files, are not meant to run.
bool resembles_migration(const FolderEntry& entry) {
  if (is_migration(entry) || entry.name.starts_with('.')) return false;
  std::string name = lower(entry.name);
  name.erase(name.find_last_not_of(" \t\r\n.") + 1);
  const bool numbered = name.find_first_of("0123456789") == 0;
  if (entry.is_folder) return numbered;
  constexpr std::array kEndings{".sql", ".sql.txt", ".sql.gz", ".psql", ".pgsql", ".mysql", ".ddl"};
  return (numbered && name.find('.') == std::string::npos) ||
         std::ranges::any_of(kEndings, [&](const char* ending) { return name.ends_with(ending); });
}

}  // namespace

std::string snapshot_path(const std::string& folder, Dialect dialect) {
  return join_path(folder, fmt::format("model-snapshot.{}.json", name_of(dialect)));
}

std::optional<Dialect> recorded_dialect(const std::string& folder) {
  const std::string path = join_path(folder, kStateFile);
  if (!is_file(path)) return std::nullopt;
  // Every command asks this, and the recorded schema makes the file large.
  const std::string opening = opening_of(path);
  for (const Dialect dialect : kDialects) {
    if (opening.find(fmt::format("\n  \"dialect\": \"{}\"", name_of(dialect))) != std::string::npos)
      return dialect;
  }
  const std::string text = read_text(path).value_or("");
  try {
    return parse_dialect(JsonDocument(text, path).root().string_at("dialect"), path);
  } catch (const Error&) {
    return std::nullopt;  // Whatever reads the history reports the damage, and `resolve` must get this far.
  }
}

std::string opening_of(const std::string& path) {
  std::string text;
  TextReader(path).read(text);
  return text;
}

std::optional<Dialect> written_dialect(const std::string& folder, Dialect wanted) {
  for (const FolderEntry& entry : list_folder(folder)) {
    if (!is_migration(entry)) continue;
    const std::string sql = opening_of(join_path(folder, entry.name));
    for (const DialectMark& mark : dialect_marks(wanted, sql)) {
      if (mark.dialect == wanted && mark.is_conclusive()) return wanted;
      if (!mark.suits(wanted)) return mark.dialect;
    }
  }
  return std::nullopt;
}

std::optional<Dialect> dialect_by_snapshot(const std::string& folder, const std::string& snapshots,
                                           Dialect wanted) {
  if (is_file(snapshot_path(snapshots, wanted))) return std::nullopt;
  for (const Dialect other : kDialects) {
    if (is_file(snapshot_path(snapshots, other)) && !is_folder(join_path(folder, name_of(other))))
      return other;
  }
  return std::nullopt;
}

bool holds_migrations(const std::string& folder) {
  return std::ranges::any_of(list_folder(folder), is_migration);
}

// Running such a file would change what an existing history builds, and refusing it would stop a deploy.
void warn_if_ignored(const FolderEntry& entry, const std::string& folder, Observer& observer) {
  if (!resembles_migration(entry)) return;
  observer.warn(as_warning(
      {.code = "ignored-file",
       .message =
           "this is never run: a migration is a file directly in its folder, with a name that ends in `.sql`",
       .hint = "if it is a migration, rename it; otherwise move it out of the folder",
       .location = Location{.file = join_path(folder, entry.name)}}));
}

}  // namespace varve
