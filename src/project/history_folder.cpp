#include "project/history_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/diagnostic.hpp"
#include "base/json.hpp"
#include "io/files.hpp"
#include "project/dialect_marks.hpp"

namespace varve {
namespace {

constexpr std::array kDialects{Dialect::sqlite, Dialect::postgres, Dialect::mysql};

bool is_migration(const FolderEntry& entry) { return !entry.is_folder && entry.name.ends_with(".sql"); }

}  // namespace

std::string snapshot_path(const std::string& folder, Dialect dialect) {
  return join_path(folder, fmt::format("model-snapshot.{}.json", name_of(dialect)));
}

std::optional<Dialect> recorded_dialect(const std::string& folder) {
  const std::string path = join_path(folder, "varve.state.json");
  const std::optional<std::string> text = read_text(path);
  if (!text) return std::nullopt;
  try {
    return parse_dialect(JsonDocument(*text, path).root().string_at("dialect"), path);
  } catch (const Error&) {
    return std::nullopt;  // Whatever reads the history reports the damage, and `resolve` must get this far.
  }
}

std::optional<Dialect> written_dialect(const std::string& folder, Dialect wanted) {
  for (const FolderEntry& entry : list_folder(folder)) {
    if (!is_migration(entry)) continue;
    const std::string sql = opening_of(join_path(folder, entry.name));
    for (const DialectMark& mark : dialect_marks(wanted, sql)) {
      if (mark.dialect == wanted && mark.also != Dialect::sqlite) return wanted;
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

}  // namespace varve
