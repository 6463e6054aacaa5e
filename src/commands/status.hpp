#pragma once

#include "history/history.hpp"
#include "project/project.hpp"
#include "varve/status.hpp"

namespace varve {

/// Its problems are only warnings.
History history_to_audit(const Project& project);

StatusResult status_of(const Project& project, const History& history, const StatusOptions& options);

/// Why a result has not passed, with the way out.
Diagnostic failure_of(const StatusResult& result);

}  // namespace varve
