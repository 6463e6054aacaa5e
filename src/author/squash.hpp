#pragma once

#include <optional>
#include <span>

#include "author/drafter.hpp"
#include "history/state.hpp"
#include "schema/desired.hpp"

namespace varve {

/// Only application files can be named here, so no squash can replace a package's file.
struct SquashRange {
  std::span<const ApplicationFile> kept;
  std::span<const ApplicationFile> replaced;
};

/// Keeps every file up to the last one that does more than the changes in its header say.
SquashRange after_boundary(Dialect dialect, std::span<const ApplicationFile> files);

/// Drafts one file per table in place of the replaced ones. Throws unless the new history replays to the
/// same schema as the old, and to the same rows from the kept files. Where `recorded` says the same
/// as the engine, its plainer spelling is used.
Drafts squash(const Project& project, const History& history, SquashRange range,
              const RecordedSchema& recorded, const SqlRecord& sql);

}  // namespace varve
