#pragma once

// The records of a history as a merge left them: one version of each, or two where it is in conflict.

#include <string>
#include <vector>

#include "project/history_store.hpp"

namespace varve {

struct MergedRecords {
  std::vector<Checksums> checksums;
  std::vector<RecordedSchema> schemas;  ///< What each side was generated from.
  State state;                          ///< The union of both sides.
  bool varve_has_generated = false;
  std::string snapshot;  ///< The text of the first side's, or empty.
};

MergedRecords read_merged_records(const HistoryStore& store, const ModelPlan& models, Dialect dialect);

/// The migrations that are in conflict themselves, since each branch gave its own the same name.
std::vector<Diagnostic> same_name_conflicts(const MergedRecords& records, const History& history);

/// What both sides list, less the files of one side that were removed in order to be generated again.
Checksums merged_checksums(const MergedRecords& records, const History& history);

/// The columns, indexes and tables that a file of each side changes.
std::vector<std::string> overlaps(const MergedRecords& records, const History& history);

}  // namespace varve
