#pragma once

#include "author/drafter.hpp"
#include "diff/merge.hpp"

namespace varve {

/// For `generate --from-db`. Drafts a baseline of what the live database has in the models' tables and the
/// history lacks, and warns of what only the history has. Throws if the database has files pending.
void draft_live_baseline(const Project& project, const History& history, const Intent& intent,
                         Rehearsal& rehearsal, Drafter& drafter);

}  // namespace varve
