#pragma once

// The files that `pull --sql` adds to a schema in SQL, and the record that goes with them.

#include "author/rehearsal.hpp"
#include "history/state.hpp"
#include "source/sql/statements.hpp"

namespace varve {

/// Of `live`, what nothing declares yet. `others` holds what packages and the framework make.
Schema undeclared_part(Dialect dialect, const Schema& live, Schema others, const Schema& models,
                       const SqlRecord& recorded, const std::vector<std::string>& chosen_tables);

/// The record of a schema of these files, of which those for `pulled` are new. With a rehearsal, they are
/// first held against the history, and `generate` is left to look into any difference.
SqlRecord record_of_pulled(const Project& project, Rehearsal* rehearsal,
                           const std::vector<Migration>& history, std::vector<SchemaFile> files,
                           const Schema& pulled, const Desired& models, const SqlRecord& recorded);

}  // namespace varve
