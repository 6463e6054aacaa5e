#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/diagnostic.hpp"

namespace varve {

struct Migration {
  std::string name;      ///< The file's bare name, which is its identity in the ledger.
  std::string path;      ///< Where to read it. Files can be huge, so they are streamed from here.
  std::string checksum;  ///< SHA-256 of the decoded text.
  /// Stands in for the file while it is not written yet, or once it has been read.
  std::optional<std::string> text;
  bool listed = false;  ///< Whether varve.sum vouches for this checksum.
};

// Code that numbers or replaces files takes only an `ApplicationFile`, so it cannot touch a package's.
struct ApplicationFile : Migration {};
struct PackageFile : Migration {
  /// The package's name, or "a package" when the file's name does not tell.
  [[nodiscard]] std::string package() const;
};

/// What one `regenerate` did: it moved `replaced` to the archive and wrote `written` for them.
struct Regeneration {
  std::vector<std::string> replaced;
  std::vector<std::string> written;
  bool operator==(const Regeneration&) const = default;
};

/// What `seal --accept` has recorded: a file's name, and a checksum that it had before.
using Edits = std::set<std::pair<std::string, std::string>>;
/// Stands for the checksum of a file that was edited before it was sealed.
inline constexpr std::string_view kUnsealed = "unsealed";

/// The files of one migrations folder. Each list is in byte order of the names.
struct History {
  std::vector<ApplicationFile> application;
  std::vector<PackageFile> packages;
  std::vector<ApplicationFile> archived;
  std::vector<Regeneration>
      regenerations;  ///< Oldest first. A later one may replace what an earlier one wrote.

  Edits edits;

  /// Whether an edit or a removal of the file with this checksum was accepted.
  [[nodiscard]] bool accepts_edit(const std::string& name, const std::string& checksum) const;
  [[nodiscard]] bool was_replaced(std::string_view name) const;
  /// Files the migration under the kind that its name gives it.
  void add(Migration migration);
  /// Application and package files in the order in which they run.
  [[nodiscard]] std::vector<Migration> in_order() const;
  /// The current or archived file of this name, or null.
  [[nodiscard]] const Migration* find(std::string_view name) const;
};

/// Whether a name is in the band of ordinals that is kept for packages' files: 9000000000 to 9999999999.
bool in_band(std::string_view name);

/// The name without its ordinal and extension.
std::string_view label_of(std::string_view name);

}  // namespace varve
