#pragma once

// One folder holds the first dialect's history, and each further dialect has a subfolder of it.

#include <optional>
#include <string>

#include "base/diagnostic.hpp"
#include "io/files.hpp"
#include "schema/dialect.hpp"

namespace varve {

std::string snapshot_path(const std::string& folder, Dialect dialect);

/// The dialect that `varve.state.json` in this folder names.
std::optional<Dialect> recorded_dialect(const std::string& folder);

/// The dialect that the files directly in this folder give away, when read as `wanted`.
std::optional<Dialect> written_dialect(const std::string& folder, Dialect wanted);

/// A dialect other than `wanted` that has a snapshot and no subfolder, when `wanted` has no snapshot.
std::optional<Dialect> dialect_by_snapshot(const std::string& folder, const std::string& snapshots,
                                           Dialect wanted);

bool holds_migrations(const std::string& folder);

/// Warns if an entry of a migrations folder looks meant as a migration, though it is none. `folder` is
/// as messages show it.
void warn_if_ignored(const FolderEntry& entry, const std::string& folder, Observer& observer);

/// The start of a migration: enough to tell its dialect, however large it is.
std::string opening_of(const std::string& path);

}  // namespace varve
