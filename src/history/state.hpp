#pragma once

// varve.state.json: what Stacks' snapshot cannot hold.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "history/history.hpp"
#include "schema/plan.hpp"

namespace varve {

inline constexpr std::string_view kStateFile = "varve.state.json";

/// A table's share of varve's own model keys.
struct OwnKeys {
  struct Decimal {
    std::optional<int> precision;
    std::optional<int> scale;
    bool operator==(const Decimal&) const = default;
  };
  std::vector<std::string> composite_key;
  std::vector<Check> checks;
  std::map<std::string, Decimal> decimals;  ///< By column.
  std::set<std::string> expressions;        ///< The index parts in the snapshot that are not columns.
  bool operator==(const OwnKeys&) const = default;
};

struct State {
  Dialect dialect = kDefaultDialect;
  /// Of the snapshot that varve last wrote. Another hash means that another tool has written it since.
  std::string snapshot_hash;
  /// The last application file when that snapshot was written, and a hash of all up to it.
  std::string last_file;
  std::string files_hash;
  std::map<std::string, OwnKeys> tables;
  /// Where history differs from the snapshot and is left so: by table, each `Difference::key`.
  std::map<std::string, std::set<std::string>> adopted;
  std::vector<Regeneration> regenerations;
};

State parse_state(std::string_view text, const std::string& file);
std::string to_text(const State& state);

std::map<std::string, OwnKeys> own_keys_of(const Plan& plan);
/// Completes a plan that was read from the snapshot.
void restore_own_keys(Plan& plan, const std::map<std::string, OwnKeys>& tables);

/// Identifies the names and contents of the application's files up to and including `last`.
std::string hash_files(const std::vector<ApplicationFile>& files, std::string_view last);

}  // namespace varve
