#pragma once

// One model file, evaluated. It depends on no other model, so it is the unit of caching and of parallel work.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "schema/desired.hpp"
#include "source/typescript/facts.hpp"
#include "source/typescript/plan.hpp"
#include "source/typescript/source_text.hpp"

namespace varve::models {

/// A range of bytes in a source file. It is turned into a `Location` only if a diagnostic needs it.
struct Place {
  std::string file;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

/// A column that refers to a model's primary key if that model is loaded.
struct Link {
  std::string column;
  std::string model;
  std::string on_delete;
  bool declared = false;  ///< By `belongsTo`, not just guessed from the column's name.
  Place place;
};

/// The table that a `belongsToMany` entry asks for. An empty name is left to its default.
struct Pivot {
  std::string related_model;
  std::string table;
  std::string foreign_key;
  std::string related_key;
  std::vector<PlanColumn> columns;
  bool timestamps = false;
  std::vector<std::vector<std::string>> uniques;
  Place place;
};

struct Model {
  std::string file;
  /// The digest of the file and of each import that was looked for, by path. Empty when it cannot be cached.
  Digests sources;
  std::vector<Diagnostic> diagnostics;

  std::string name;          ///< Empty when the file holds no model, or none that can be read.
  bool names_table = false;  ///< The table is written out, not derived from the name.
  std::string primary_key;   ///< As written. Empty for a composite key.
  PlanTable table;           ///< Without what `links` adds.
  Origin origin;
  Place name_place;
  Place table_place;

  std::vector<Link> links;  ///< A later one for the same column wins.
  std::vector<Pivot> pivots;
  bool uses_uuid = false;
  bool taggable = false;
  bool categorizable = false;
  std::optional<Likes> likes;
};

}  // namespace varve::models
