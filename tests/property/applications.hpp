#pragma once

// Random applications, and random later versions of them, made so that their two rows always fit.

#include <optional>
#include <string>
#include <vector>

namespace varve::testing {

struct Attribute {
  int id = 0;  ///< Stays the same through a rename.
  std::string name;
  std::string old_name;  ///< Empty for one that is new in this version.
  std::string type;
  int size = 0;
  std::vector<std::string> values;
  bool required = false;
  bool has_default = false;
  bool unique = false;
  bool second_is_null = false;  ///< In the rows that the first version holds.
  bool renames_value = false;   ///< From `1` to `one`.
  int parent = -1;              ///< The id of the model that it refers to.
  std::string on_delete;

  [[nodiscard]] bool is_key() const { return name.ends_with("_id"); }
  /// Its value in row 1 or 2, as text.
  [[nodiscard]] std::string value(int row) const;
};

struct Rule {
  enum class Kind : unsigned char { index, unique, partial_unique, expression, check };
  Kind kind = Kind::index;
  std::string name;
  int first = 0;  ///< The ids of attributes.
  int second = 0;
};

struct Model {
  int id = 0;
  std::string table;
  std::string old_table;   ///< Empty for one that is new in this version.
  std::string key_type;    ///< Of `id`.
  bool composite = false;  ///< Whether `id` and `part` are the key together.
  bool stamped = false;
  std::vector<Attribute> attributes;
  std::vector<Rule> rules;
};

using Application = std::vector<Model>;

/// These draw from RapidCheck, so they can only be called inside a property.
Application any_application();
Application any_successor(Application application);
bool one_in(int chances);

std::string source_of(const Model& model, const Application& application);

}  // namespace varve::testing
