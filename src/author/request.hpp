#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "diff/merge.hpp"
#include "project/history_store.hpp"
#include "varve/generate.hpp"

namespace varve {

/// How far the snapshot can be taken for an account of the history.
enum class Trust : std::uint8_t {
  none,              ///< There is no snapshot, or varve has never written it.
  snapshot_changed,  ///< Something else has written it since varve did.
  files_changed,     ///< The files that it was written with are not as they were.
  full,
};

Trust trust_in(const HistoryStore& store);

/// What the models ask of the history, worked out without a database.
struct Request {
  Intent intent;
  Trust trust = Trust::none;
  bool has_snapshot = false;
  bool lets_go = false;            ///< Whether anything leaves the snapshot without being dropped.
  std::vector<std::string> order;  ///< The models' tables.
  Snapshot snapshot;               ///< As it should be afterwards.

  /// The changes, were the history just what the snapshot says.
  [[nodiscard]] Changes changes() const;
};

/// Unless every table is wanted, or the snapshot cannot be trusted, the intent leaves out the tables that
/// are as the snapshot has them.
enum class Scope : std::uint8_t { changed_tables, every_table };

Request make_request(const Project& project, const HistoryStore& store, Plan models,
                     const GenerateOptions& options, Scope scope);

}  // namespace varve
