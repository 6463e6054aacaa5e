#pragma once

#include <span>
#include <vector>

#include "author/drafter.hpp"
#include "author/request.hpp"
#include "author/sql_author.hpp"
#include "diff/compare.hpp"

namespace varve {

/// The inputs of one run of `generate`.
struct GenerateContext {
  const Project& project;
  const GenerateOptions& options;
  const History& history;  ///< With the package files that are about to be staged.
  const Request& request;
  const SqlRequest* sql = nullptr;  ///< Set if the project has a schema in SQL.
};

struct RehearsedDrafts {
  Drafts drafts;
  /// Where the history will still differ from the tables of the request.
  std::vector<Difference> remaining;
  SqlRecord sql;
};

/// Fits the request to what the history really builds, drafts the files and proves them on the rehearsal.
/// Throws rather than return anything that did not do just what was asked.
RehearsedDrafts draft_rehearsed(const GenerateContext& context, Rehearsal& rehearsal);

/// Assumes that the history builds what is recorded. Throws for any change that needs a replay.
Drafts draft_unrehearsed(const GenerateContext& context);

}  // namespace varve
