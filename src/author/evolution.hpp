#pragma once

#include <span>
#include <vector>

#include "author/drafter.hpp"
#include "author/request.hpp"
#include "diff/compare.hpp"

namespace varve {

/// All that one run of `generate` has to go on.
struct GenerateContext {
  const Project& project;
  const GenerateOptions& options;
  const History& history;  ///< With the package files that are about to be staged.
  const Request& request;
  const Origins& origins;
};

struct RehearsedDrafts {
  Drafts drafts;
  /// Where the history will still differ from the tables of the request.
  std::vector<Difference> remaining;
};

/// Fits the request to what the history really builds, drafts the files and proves them on the rehearsal.
/// Throws rather than return anything that did not do just what was asked.
RehearsedDrafts draft_rehearsed(const GenerateContext& context, Rehearsal& rehearsal);

/// Takes the snapshot's word for the history. Throws for any change that needs more than that.
Drafts draft_unrehearsed(const GenerateContext& context);

}  // namespace varve
