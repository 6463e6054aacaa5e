#pragma once

#include <optional>
#include <string>
#include <vector>

#include "source/typescript/source_text.hpp"

namespace varve {

/// The table that the `likeable` trait asks for.
struct Likes {
  std::string table;
  std::string key;  ///< Its column that refers to the liked row.
  bool operator==(const Likes&) const = default;
};

/// What one model says about itself, whichever other models are loaded.
struct ModelFacts {
  std::string file;
  std::string name;
  std::string table;
  bool names_table = false;  ///< The table is written out, not derived from the name.
  bool uses_uuid = false;
  std::optional<Likes> likes;
  std::vector<std::string> belongs_to_columns;
  std::vector<std::string> columns;  ///< All of its table's, in order.
  bool operator==(const ModelFacts&) const = default;
};

/// The facts of each file that holds a model, in the order given. A model with mistakes gives whatever
/// can be read of it, and is left out only when its table cannot be told.
std::vector<ModelFacts> read_facts(const ReadSource& read, const std::vector<std::string>& files);

}  // namespace varve
