#pragma once

// Walking the graph of what uses what.

#include <functional>
#include <string>
#include <vector>

#include "schema/schema.hpp"

namespace varve {

/// Whether the object is attached to the table or view, or uses any part of it.
bool uses_table(const Object& object, const std::string& table);

/// Whether the object is attached to some table or view, or uses a part of one.
bool needs_a_table(const Object& object);

/// By kind and otherwise as given, except that each comes after what it uses.
std::vector<Object> in_dependency_order(std::vector<Object> objects);

/// The objects that pass the test, and all that depend on those, in order of creation.
std::vector<Object> with_dependants(const std::vector<Object>& ordered,
                                    const std::function<bool(const Object&)>& is_root);

/// What uses the column, or a view or routine that does, in order of creation.
std::vector<Object> dependants_of(const Schema& schema, const std::string& table, const std::string& column);

/// Looks up what a schema has by its id. The schema must outlive it, and keep its objects.
class SchemaIndex {
 public:
  explicit SchemaIndex(const Schema& schema);
  [[nodiscard]] const Object* object(const ObjectId& id) const;
  /// Also tables with their members, and enum types.
  [[nodiscard]] bool has(const ObjectId& id) const;

 private:
  const Schema& schema_;
  std::map<ObjectId, const Object*> objects_;
};

/// The table, then its partitions and heirs at any depth.
std::vector<std::string> with_descendants(const Schema& schema, const std::string& table);

}  // namespace varve
