#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/change.hpp"

namespace varve {

enum class HazardKind : std::uint8_t { data_loss, needs_backfill, may_fail, locks, rewrites, breaks_clients };

/// `data-loss`, `needs-backfill` and so on.
std::string_view name_of(HazardKind kind);
std::optional<HazardKind> parse_hazard_kind(std::string_view name);

/// Whether it stops `generate` until it is allowed. The others only warn.
bool needs_consent(HazardKind kind);

struct Hazard {
  HazardKind kind = HazardKind::locks;
  std::string subject;  ///< `table` or `table.column`.
  std::string reason;
  bool operator==(const Hazard&) const = default;
};

/// What a change risks for existing rows, on any engine. Locks and rewrites belong to its statements.
std::vector<Hazard> hazards_of(const Change& change);

/// How the changes, taken together, would make code fail that is written for the schema before them.
std::vector<Hazard> hazards_for_clients(const Changes& changes);

/// That of a column which running code may leave out, and which has become required.
Hazard newly_required(const std::string& table, const std::string& column);

/// Whether an INSERT must name the column.
bool needs_a_value(const Column& column);

/// Whether every value of one type is a value of the other.
bool holds_every_value(const ColumnType& from, const ColumnType& to);

}  // namespace varve
