#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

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
  bool uses_uuid = false;
  std::optional<Likes> likes;
  std::vector<std::string> columns;  ///< All of its table's, in order.
  bool operator==(const ModelFacts&) const = default;
};

/// Facts as bytes for the cache, which only the same build reads.
std::string encode_facts(const std::vector<ModelFacts>& facts);
std::vector<ModelFacts> decode_facts(std::string_view bytes);

}  // namespace varve
