#pragma once

// varve.state.json: varve's own record of a history.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "history/history.hpp"
#include "schema/change.hpp"
#include "schema/desired.hpp"
#include "schema/dialect.hpp"
#include "schema/difference.hpp"
#include "schema/part_key.hpp"

namespace varve {

inline constexpr std::string_view kStateFile = "varve.state.json";

/// The renames, drops, backfills and value mappings of one run, for a history that was left behind.
struct Note {
  std::string id;  ///< Notes sort by it in the order in which they were written.
  Dialect dialect = kDefaultDialect;
  std::string file;  ///< The last that the run wrote. The note holds while the history has it.
  Changes steps;
};

/// What is remembered of a schema in SQL once migrations have been generated from it.
struct SqlRecord {
  std::string digest;  ///< Of its files. Empty where the history must be compared with them again.
  PartKeys parts;      ///< Those that it declared, and that go when it no longer does.
  /// The fingerprints of definitions that the engine prints in other words once it has read its own.
  std::set<std::string> respelled;
  bool operator==(const SqlRecord&) const = default;
};

/// All but the recorded schema, which is large, and which `migrate` has no need of.
struct State {
  Dialect dialect = kDefaultDialect;
  /// The last application file when the schema was recorded, and a hash of all up to it.
  std::string last_file;
  std::string files_hash;
  /// By table, where the history differs from the recorded schema and is left so.
  std::map<std::string, std::set<Difference>> adopted;
  std::vector<Regeneration> regenerations;
  std::vector<Note> notes;
  std::set<std::string> notes_taken;  ///< The ids of other histories' notes that this one has caught up with.
  SqlRecord sql;
  /// Version 1 has no schema. It has this SHA-256 of the snapshot that varve wrote instead.
  std::string snapshot_hash;
};

/// Both read any version.
State parse_state(std::string_view text, const std::string& file);
std::optional<RecordedSchema> parse_recorded_schema(std::string_view text, const std::string& file);

bool has_recorded_schema(std::string_view text);
/// A state in version 1 without its `tables`, which Git's merge mixes with the `schema` of a later version.
std::string without_supplement(std::string_view text);

/// `schema` is what `schema_json` gave, or empty if nothing has been generated yet.
std::string to_text(const State& state, std::string_view schema);

/// Identifies the names and contents of the application's files up to and including `last`.
std::string hash_files(const std::vector<ApplicationFile>& files, std::string_view last);

}  // namespace varve
